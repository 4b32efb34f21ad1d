#include "npy/input_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>

namespace stridewise::npy {
namespace {

constexpr index_t most_ahead = 256 << 10;

}  // namespace

input_file::input_file(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rb")) {
  if (!file_) fail("cannot open");
}

index_t input_file::read(void* to, index_t size) {
  auto* bytes = static_cast<char*>(to);
  const auto early = static_cast<index_t>(ahead_.copy(bytes, size));
  ahead_.erase(0, early);
  if (stream_) return early + stream_(bytes + early, size - early);
  const std::size_t count = std::fread(bytes + early, 1, size - early, file_.get());
  if (std::ferror(file_.get()) != 0) fail("cannot read");
  return early + static_cast<index_t>(count);
}

std::string input_file::peek(index_t size) {
  std::string front(size, '\0');
  front.resize(read(front.data(), size));
  if (!remaining()) {
    ahead_.insert(0, front);
  } else if (fseeko(file_.get(), -std::ssize(front), SEEK_CUR) != 0) {
    fail("cannot read");
  }
  return front;
}

index_t input_file::skip(index_t size) {
  if (const std::optional<index_t> present = remaining()) {
    size = std::min(size, *present);
    if (fseeko(file_.get(), size, SEEK_CUR) != 0) fail("cannot read");
    return size;
  }
  std::array<char, 4096> ignored{};
  index_t done = 0;
  while (const index_t count = read(ignored.data(), std::min(size - done, std::ssize(ignored)))) {
    done += count;
  }
  return done;
}

bool input_file::at_end() {
  char extra = 0;
  return read(&extra, 1) == 0;
}

std::optional<index_t> input_file::remaining() const {
  struct stat status{};
  if (stream_ || fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return std::max<index_t>(status.st_size - ftello(file_.get()), 0);
}

std::optional<index_t> input_file::fewer_than(index_t size) {
  if (const std::optional<index_t> present = remaining()) {
    return *present < size ? present : std::nullopt;
  }
  const index_t wanted = std::min(size, most_ahead);
  const index_t found = std::ssize(peek(wanted));
  return found < wanted ? std::optional{found} : std::nullopt;
}

}  // namespace stridewise::npy
