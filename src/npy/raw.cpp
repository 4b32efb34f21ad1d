#include "npy/raw.hpp"

#include <stridewise/error.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace stridewise::npy {
namespace {

struct spacing {
  index_t size;
  index_t stride;

  index_t elements_in(index_t bytes) const {
    return bytes < size ? 0 : (bytes - size) / stride + 1;
  }
  index_t bytes_over(index_t count) const { return (count - 1) * stride + size; }

  void pack(const std::byte* from, index_t count, std::byte* to) const {
    if (stride == size) {
      std::memcpy(to, from, count * size);
      return;
    }
    for (index_t i = 0; i < count; ++i) std::memcpy(to + i * size, from + i * stride, size);
  }
};

/// Reads `limit` elements, or fewer if the file ends between two.
buffer read_elements(input_file& file, spacing elements, index_t limit) {
  const index_t batch_count = elements.elements_in(batch_bytes);
  const buffer batch{batch_bytes};
  buffer data;
  index_t done = 0;
  for (bool more = limit > 0; more;) {
    const index_t wanted = elements.bytes_over(std::min(batch_count, limit - done));
    const index_t found = file.read(batch.data(), wanted);
    const index_t count = elements.elements_in(found);
    if (found > count * elements.stride) {
      throw error("ends inside an element of " + std::to_string(elements.size) + " bytes, after " +
                  std::to_string(done + count) + " whole ones");
    }
    const index_t needed = (done + count) * elements.size;
    if (needed > data.size()) data.resize(needed + needed / 4);
    elements.pack(batch.data(), count, data.data() + done * elements.size);
    done += count;
    more = found == wanted && done < limit;
    if (more) file.skip(elements.stride - elements.size);
  }
  data.resize(done * elements.size);
  return data;
}

void require_elements(index_t needed, index_t found) {
  if (found >= needed) return;
  throw error("is too short: the shape needs " + std::to_string(needed) + " elements, but it has " +
              std::to_string(found));
}

/// Refuses what is more likely a mistake than meant, when the array is said to be the whole file.
void check_whole_file(input_file& file, const buffer& data) {
  const std::string_view bytes{reinterpret_cast<const char*>(data.data()),
                               static_cast<std::size_t>(data.size())};
  if (bytes.starts_with(magic)) throw error("is a .npy file, not raw binary");
  if (char extra = 0; file.read(&extra, 1) != 0) {
    throw error("has more bytes than the shape needs; to ignore them, give an offset, even 0");
  }
}

contents read_raw(input_file& file, const raw_layout& layout) {
  const spacing elements{layout.type.size, layout.stride.value_or(layout.type.size)};
  const index_t offset = layout.offset.value_or(0);
  if (const index_t skipped = file.skip(offset); skipped < offset) {
    throw error("ends after " + std::to_string(skipped) + " bytes, before the offset of " +
                std::to_string(offset));
  }

  header head{layout.type};
  buffer data;
  if (layout.shape) {
    head.shape = *layout.shape;
    const index_t count = data_bytes(head) / elements.size;
    if (const std::optional<index_t> present = file.remaining()) {
      require_elements(count, elements.elements_in(*present));
    }
    data = read_elements(file, elements, count);
    require_elements(count, data.size() / elements.size);
  } else {
    data = read_elements(file, elements, INT64_MAX);
    head.shape = {data.size() / elements.size};
  }
  if (!layout.offset && !layout.stride) check_whole_file(file, data);
  return {std::move(head), std::move(data)};
}

}  // namespace

contents load_raw(const std::filesystem::path& path, const raw_layout& layout) {
  return naming(path, [&] {
    input_file file{path};
    return read_raw(file, layout);
  });
}

}  // namespace stridewise::npy
