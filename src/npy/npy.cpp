#include "npy/npy.hpp"

#include <stridewise/copy.hpp>
#include <stridewise/error.hpp>
#include <stridewise/queue.hpp>

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

namespace stridewise::npy {
namespace {

void swap_bytes(std::byte* data, index_t size, dtype type) {
  const bool complex = type == dtype::complex64 || type == dtype::complex128;
  const index_t width = size_of(type) / (complex ? 2 : 1);
  for (index_t at = 0; at < size; at += width) std::reverse(data + at, data + at + width);
}

[[noreturn]] void truncated(index_t promised, index_t found) {
  throw error("is truncated: its header promises " + std::to_string(promised) +
              " bytes of data, but " + std::to_string(found) + " follow");
}

buffer read_data(input_file& file, index_t size) {
  const std::optional<index_t> present = file.remaining();
  if (present && *present < size) truncated(size, *present);

  // A pipe's length is unknown, so its memory grows only as data arrives.
  buffer data;
  for (index_t done = 0; done < size;) {
    data.resize(present ? size : std::min(2 * done + batch_bytes, size));
    done += file.read(data.data() + done, data.size() - done);
    if (done < data.size()) truncated(size, done);
  }

  // Sorting such a file onto itself would drop what follows.
  if (char extra = 0; file.read(&extra, 1) != 0) {
    throw error("has more bytes after its array; is it several arrays in one file?");
  }
  return data;
}

}  // namespace

index_t data_bytes(const header& head) {
  return any_const_view{nullptr, {head.type, head.size}, head.shape}.size() * head.size;
}

contents::contents(header head) : head_(std::move(head)), data_(data_bytes(head_)) {}

contents::contents(header head, buffer data) : head_(std::move(head)), data_(std::move(data)) {
  if (head_.swapped) swap_bytes(data_.data(), data_.size(), head_.type);
}

contents contents::load(const std::filesystem::path& path) {
  return naming(path, [&] {
    input_file file{path};
    header head = read_header(file);
    buffer data = read_data(file, data_bytes(head));
    return contents{std::move(head), std::move(data)};
  });
}

void contents::save(const std::filesystem::path& path) const { save_together({{path, this}}); }

void contents::write(output_file& file) const {
  write_header(file, head_);
  std::vector<std::byte> batch;
  for (index_t done = 0; done < data_.size(); done += batch_bytes) {
    const index_t size = std::min(batch_bytes, data_.size() - done);
    batch.assign(data_.data() + done, data_.data() + done + size);
    if (head_.swapped) swap_bytes(batch.data(), size, head_.type);
    file.write(batch.data(), size);
  }
}

contents contents::extract(const element& member, index_t offset) const {
  contents numbers{{member, head_.shape, head_.fortran_order}};
  queue host{device{"cpu"}};
  copy(host, view().field(offset, member.type), numbers.view());
  return {std::move(numbers.head_), std::move(numbers.data_)};
}

any_view contents::view_in(stridewise::view<std::byte> bytes) const {
  const any_view elements = any_view{bytes}.as({head_.type, head_.size});
  if (!head_.fortran_order) return elements.reshaped(head_.shape);
  const std::vector<index_t> reversed(head_.shape.rbegin(), head_.shape.rend());
  return elements.reshaped(reversed).transposed();
}

void save_together(const std::vector<named_contents>& files) {
  std::deque<output_file> written;
  for (const named_contents& file : files) {
    naming(file.path, [&] {
      file.data->write(written.emplace_back(file.path));
      written.back().close();
    });
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    naming(files[i].path, [&] { written[i].commit(); });
  }
}

}  // namespace stridewise::npy
