#include "npy/reader.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace stridewise::npy {

input_file open_for_reading(const std::filesystem::path& path) {
  return naming(path, [&] { return input_file{path}; });
}

reader::reader(std::filesystem::path path, input_file file)
    : path_(std::move(path)), file_(std::move(file)) {}

buffer reader::read(index_t count) {
  return naming(path_, [&] {
    buffer data = read_next(count);
    advance(count);
    if (position_ == count_of(head_)) check_end();
    return data;
  });
}

npy_reader::npy_reader(const std::filesystem::path& path)
    : npy_reader(path, open_for_reading(path)) {}

npy_reader::npy_reader(const std::filesystem::path& path, input_file opened, bool as_bfloat16)
    : reader(path, std::move(opened)) {
  naming(path, [&] {
    describe(read_header(file(), as_bfloat16));
    const index_t promised = data_bytes(head());
    if (const std::optional<index_t> present = file().fewer_than(promised)) truncated(*present);
    if (file().remaining() > promised) npy_reader::check_end();
  });
}

void npy_reader::skip(index_t count) {
  naming(path(), [&] { file().skip(count * head().size); });
  advance(count);
}

buffer npy_reader::read_next(index_t count) {
  const index_t size = count * head().size;
  // A pipe's length is unknown, so its memory grows only as data arrives.
  const bool known = file().remaining().has_value();
  buffer data;
  for (index_t done = 0; done < size;) {
    data.resize(known ? size : std::min(2 * done + batch_bytes, size));
    done += file().read(data.data() + done, data.size() - done);
    if (done < data.size()) truncated(position() * head().size + done);
  }
  return data;
}

/// Sorting such a file onto itself would drop what follows.
void npy_reader::check_end() {
  if (!file().at_end()) {
    throw error("has more bytes after its array; is it several arrays in one file?");
  }
}

void npy_reader::truncated(index_t found) const {
  throw error("is truncated: its header promises " + std::to_string(data_bytes(head())) +
              " bytes of data, but " + std::to_string(found) + " follow");
}

}  // namespace stridewise::npy
