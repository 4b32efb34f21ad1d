#include "npy/npy.hpp"

#include <stridewise/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

namespace stridewise::npy {
namespace {

constexpr index_t batch_bytes = index_t{1} << 20;

index_t data_bytes(const header& head) {
  return any_const_view{nullptr, head.type, head.shape}.size() * size_of(head.type);
}

void swap_bytes(std::byte* data, index_t size, dtype type) {
  const bool complex = type == dtype::complex64 || type == dtype::complex128;
  const index_t width = size_of(type) / (complex ? 2 : 1);
  for (index_t at = 0; at < size; at += width) std::reverse(data + at, data + at + width);
}

[[noreturn]] void truncated(index_t promised, index_t found) {
  throw error("is truncated: its header promises " + std::to_string(promised) +
              " bytes of data, but " + std::to_string(found) + " follow");
}

template <class Function>
auto naming(const std::filesystem::path& path, Function work) {
  try {
    return work();
  } catch (const error& problem) {
    throw error(path.string() + ": " + problem.what());
  }
}

}  // namespace

void contents::releaser::operator()(std::byte* memory) const { std::free(memory); }

contents::contents(header head) : head_(std::move(head)), size_in_bytes_(data_bytes(head_)) {
  reserve(size_in_bytes_);
}

contents::contents(header head, input_file& file)
    : head_(std::move(head)), size_in_bytes_(data_bytes(head_)) {
  const std::optional<index_t> present = file.remaining();
  if (present && *present < size_in_bytes_) truncated(size_in_bytes_, *present);

  // A pipe's length is unknown, so its memory grows only as data arrives.
  index_t done = 0;
  do {
    const index_t room =
        present ? size_in_bytes_ : std::min(2 * done + batch_bytes, size_in_bytes_);
    reserve(room);
    done += file.read(data_.get() + done, room - done);
    if (done < room) truncated(size_in_bytes_, done);
  } while (done < size_in_bytes_);

  // Sorting such a file onto itself would drop what follows.
  if (char extra = 0; file.read(&extra, 1) != 0) {
    throw error("has more bytes after its array; is it several arrays in one file?");
  }
  if (head_.swapped) swap_bytes(data_.get(), size_in_bytes_, head_.type);
}

void contents::reserve(index_t size) {
  std::byte* old = data_.release();
  auto* grown = static_cast<std::byte*>(std::realloc(old, std::max<index_t>(size, 1)));
  data_.reset(grown == nullptr ? old : grown);
  if (grown == nullptr) throw out_of_memory("cannot allocate " + std::to_string(size) + " bytes");
}

contents contents::load(const std::filesystem::path& path) {
  return naming(path, [&] {
    input_file file{path};
    return contents{read_header(file), file};
  });
}

void contents::save(const std::filesystem::path& path) const {
  naming(path, [&] {
    output_file file{path};
    write_header(file, head_);
    std::vector<std::byte> batch;
    for (index_t done = 0; done < size_in_bytes_; done += batch_bytes) {
      const index_t size = std::min(batch_bytes, size_in_bytes_ - done);
      batch.assign(data_.get() + done, data_.get() + done + size);
      if (head_.swapped) swap_bytes(batch.data(), size, head_.type);
      file.write(batch.data(), size);
    }
    file.commit();
  });
}

any_view contents::view_at(void* memory) const {
  if (!head_.fortran_order) return {memory, head_.type, head_.shape};
  const std::vector<index_t> reversed(head_.shape.rbegin(), head_.shape.rend());
  return any_view{memory, head_.type, reversed}.transposed();
}

}  // namespace stridewise::npy
