#include "npy/system.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

namespace stridewise::npy {
namespace {

template <class Move, class Byte>
void move_at(Move move, const char* doing, int descriptor, index_t offset, Byte* bytes,
             index_t size) {
  for (index_t done = 0; done < size;) {
    const ssize_t moved = move(descriptor, bytes + done, size - done, offset + done);
    if (moved == 0) throw error(std::string{doing} + ": it ends too soon");
    if (moved < 0 && errno != EINTR) fail(doing);
    done += std::max<ssize_t>(moved, 0);
  }
}

}  // namespace

void fail(const char* doing) {
  const std::string reason = std::generic_category().message(errno);
  throw error(std::string{doing} + ": " + reason);
}

void read_at(int descriptor, index_t offset, void* to, index_t size) {
  move_at(pread, "cannot read", descriptor, offset, static_cast<char*>(to), size);
}

void write_at(int descriptor, index_t offset, const void* from, index_t size) {
  move_at(pwrite, "cannot write", descriptor, offset, static_cast<const char*>(from), size);
}

void wait_for_disk(int descriptor, const char* doing) {
  if (fsync(descriptor) != 0 && errno != EINVAL) fail(doing);
}

}  // namespace stridewise::npy
