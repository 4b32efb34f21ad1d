#include "npy/raw.hpp"

#include "npy/scratch_file.hpp"

#include <stridewise/detail/require.hpp>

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

  /// For the `bytes` that end a file, after `earlier` elements.
  void require_whole(index_t bytes, index_t earlier) const {
    const index_t count = elements_in(bytes);
    if (bytes == 0 || (bytes - 1) / stride < count) return;
    throw error("ends inside an element of " + std::to_string(size) + " bytes, after " +
                std::to_string(earlier + count) + " whole ones");
  }

  void pack(const std::byte* from, index_t count, std::byte* to) const {
    if (stride == size) {
      std::memcpy(to, from, count * size);
      return;
    }
    for (index_t i = 0; i < count; ++i) std::memcpy(to + i * size, from + i * stride, size);
  }
};

spacing spacing_of(const raw_layout& layout) {
  return {layout.type.size, layout.stride.value_or(layout.type.size)};
}

class raw_reader final : public reader {
 public:
  raw_reader(const std::filesystem::path& path, input_file opened, const raw_layout& layout,
             const waiting_room& room)
      : reader(path, std::move(opened)),
        elements_(spacing_of(layout)),
        is_whole_file_(!layout.offset && !layout.stride) {
    naming(path, [&] {
      skip_offset(layout.offset.value_or(0));
      describe({layout.type, layout.shape ? *layout.shape : std::vector{count_all(room)}});
      if (const std::optional<index_t> present = file().fewer_than(bytes_spanned(layout))) {
        require_elements(elements_.elements_in(*present));
      }
    });
  }

 private:
  void skip_offset(index_t offset) {
    if (const index_t skipped = file().skip(offset); skipped < offset) {
      throw error("ends after " + std::to_string(skipped) + " bytes, before the offset of " +
                  std::to_string(offset));
    }
  }

  index_t count_all(const waiting_room& room) {
    if (const std::optional<index_t> present = file().remaining()) {
      elements_.require_whole(*present, 0);
      return elements_.elements_in(*present);
    }
    const index_t most = std::max<index_t>(room.memory_bytes / elements_.size, 1);
    auto held = std::make_shared<buffer>(take(most));
    if (taken_ < most) {
      waiting_ = [held, size = elements_.size, done = index_t{0}](index_t count) mutable {
        if (done == 0 && count * size == held->size()) return std::move(*held);
        buffer part{count * size};
        std::memcpy(part.data(), held->data() + std::exchange(done, done + part.size()),
                    part.size());
        return part;
      };
      return taken_;
    }
    scratch_file spilled{room.folder(), elements_.size};
    for (; held->size() > 0; *held = take(most)) {
      spilled.append(*held);
      held->resize(0);
    }
    waiting_ = spilled.from_start();
    return taken_;
  }

  /// Reads `limit` elements, or fewer if the file ends between two.
  buffer take(index_t limit) {
    const index_t batch_count = elements_.elements_in(batch_bytes);
    const buffer batch{batch_bytes};
    buffer data;
    index_t done = 0;
    for (bool more = limit > 0; more;) {
      if (taken_ > 0) file().skip(elements_.stride - elements_.size);
      const index_t wanted = elements_.bytes_over(std::min(batch_count, limit - done));
      const index_t found = file().read(batch.data(), wanted);
      elements_.require_whole(found, taken_);
      if (taken_ == 0) refuse_npy(batch.data(), found);

      const index_t count = elements_.elements_in(found);
      const index_t needed = done + count;
      if (needed * elements_.size > data.size()) {
        data.resize(std::min(needed + needed / 4, limit) * elements_.size);
      }
      elements_.pack(batch.data(), count, data.data() + done * elements_.size);
      done += count;
      taken_ += count;
      more = found == wanted && done < limit;
    }
    data.resize(done * elements_.size);
    return data;
  }

  buffer read_next(index_t count) override {
    if (waiting_) return waiting_(count);
    buffer data = take(count);
    if (data.size() < count * elements_.size) require_elements(taken_);
    return data;
  }

  void require_elements(index_t found) const {
    if (found >= count_of(head())) return;
    throw error("is too short: the shape needs " + std::to_string(count_of(head())) +
                " elements, but it has " + std::to_string(found));
  }

  // Where the array is said to be the whole file, these two are more likely mistakes than meant.

  void refuse_npy(const std::byte* start, index_t size) const {
    const std::string_view bytes{reinterpret_cast<const char*>(start),
                                 static_cast<std::size_t>(size)};
    if (is_whole_file_ && bytes.starts_with(magic)) throw error("is a .npy file, not raw binary");
  }

  void check_end() override {
    if (is_whole_file_ && !file().at_end()) {
      throw error("has more bytes than the shape needs; to ignore them, give an offset, even 0");
    }
  }

  spacing elements_;
  bool is_whole_file_;
  index_t taken_ = 0;
  /// The elements of a pipe that had to be counted.
  source waiting_;
};

}  // namespace

index_t bytes_spanned(const raw_layout& layout) {
  const index_t count = layout.shape ? count_of({layout.type, *layout.shape}) : 0;
  if (count == 0) return 0;
  const spacing elements = spacing_of(layout);
  const index_t offset = layout.offset.value_or(0);
  detail::require<error>(count <= elements.elements_in(INT64_MAX - offset), "from offset ", offset,
                         " with stride ", elements.stride, ", the end of ", count,
                         " elements exceeds 63 bits");
  return elements.bytes_over(count);
}

std::unique_ptr<reader> open_raw(const std::filesystem::path& path, input_file opened,
                                 const raw_layout& layout, const waiting_room& room) {
  return std::make_unique<raw_reader>(path, std::move(opened), layout, room);
}

}  // namespace stridewise::npy
