#include "file_sort/numbered_keys.hpp"

#include "core/numbers/key_order.hpp"

#include <stridewise/copy.hpp>

#include <algorithm>
#include <cstring>

namespace stridewise::file_sort {
namespace {

any_view member(std::byte* first, index_t size, index_t count, index_t stride) {
  return {first, {dtype::opaque, size}, {count}, {stride}};
}

}  // namespace

numbered_keys::numbered_keys(const npy::element& elements, const ordering& order, dtype index_type,
                             index_t batch_bytes)
    : element_size_(elements.size),
      index_size_(size_of(index_type)),
      keys_in_element_(order.keys),
      type_{.size = index_size_},
      order_(order),
      batch_(std::max<index_t>(batch_bytes / std::max(element_size_, index_size_), 1)) {
  for (key_field& key : order_.keys) {
    key.offset = type_.size;
    type_.size += key.number.size;
  }
}

void numbered_keys::pack(const npy::buffer& elements, index_t first_index,
                         std::byte* records) const {
  const index_t count = elements.size() / element_size_;
  detail::with_unsigned(index_size_, [&]<class Index>(Index) {
    for (index_t i = 0; i < count; ++i) {
      const auto index = static_cast<Index>(first_index + i);
      std::memcpy(records + i * type_.size, &index, sizeof index);
    }
  });
  queue host{device{"cpu"}};
  for (std::size_t i = 0; const key_field& key : keys_in_element_) {
    copy(host, member(elements.data() + key.offset, key.number.size, count, element_size_),
         member(records + order_.keys[i++].offset, key.number.size, count, type_.size));
  }
}

npy::source numbered_keys::made_of(const npy::source& elements, index_t first_index) const {
  return [this, &elements, next = first_index](index_t count) mutable {
    // They grow as elements arrive, since a pipe may hold far fewer than its header claims.
    npy::buffer records;
    for (index_t done = 0; done < count; done += batch_) {
      const index_t size = std::min(batch_, count - done);
      const npy::buffer batch = elements(size);
      records.resize((done + size) * type_.size);
      pack(batch, next + done, records.data() + done * type_.size);
    }
    next += count;
    return records;
  };
}

npy::sink numbered_keys::indices_to(const npy::sink& to) const {
  return [this, &to](const npy::buffer& records) {
    queue host{device{"cpu"}};
    const index_t count = records.size() / type_.size;
    for (index_t done = 0; done < count; done += batch_) {
      const index_t size = std::min(batch_, count - done);
      const npy::buffer indices{size * index_size_};
      copy(host, member(records.data() + done * type_.size, index_size_, size, type_.size),
           member(indices.data(), index_size_, size, index_size_));
      to(indices);
    }
  };
}

}  // namespace stridewise::file_sort
