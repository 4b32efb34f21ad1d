#include "npy/contents.hpp"

#include "npy/reader.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace stridewise::npy {

any_view view_in(const header& head, stridewise::view<std::byte> bytes) {
  const any_view elements = any_view{bytes}.as({head.type, head.size});
  if (!head.fortran_order) return elements.reshaped(head.shape);
  const std::vector<index_t> reversed(head.shape.rbegin(), head.shape.rend());
  return elements.reshaped(reversed).transposed();
}

contents::contents(header head) : head_(std::move(head)), data_(data_bytes(head_)) {}

contents::contents(header head, buffer data) : head_(std::move(head)), data_(std::move(data)) {
  convert_byte_order(head_, data_.data(), data_.size());
}

contents contents::load(const std::filesystem::path& path) { return npy_reader{path}.read_all(); }

void contents::save(const std::filesystem::path& path) const { write_together({bound_for(path)}); }

pending_output contents::bound_for(const std::filesystem::path& path) const {
  return {path, [this](output_file& file) { write(file); }};
}

void contents::write(output_file& file) const {
  file.write(encode(head_));
  std::vector<std::byte> batch;
  for (index_t done = 0; done < data_.size(); done += batch_bytes) {
    const index_t size = std::min(batch_bytes, data_.size() - done);
    batch.assign(data_.data() + done, data_.data() + done + size);
    convert_byte_order(head_, batch.data(), size);
    file.write(batch.data(), size);
  }
}

buffer contents::release() && {
  convert_byte_order(head_, data_.data(), data_.size());
  return std::move(data_);
}

}  // namespace stridewise::npy
