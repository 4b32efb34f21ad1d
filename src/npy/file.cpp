#include "npy/file.hpp"

#include <stridewise/error.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string>
#include <system_error>

namespace stridewise::npy {
namespace {

namespace fs = std::filesystem;

/// Where a chain of links ends, whether or not a file is there.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

bool same_inode(const struct stat& one, const struct stat& other) {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && same_inode(output, file);
}

/// Fills `status` with that of the file at `path`, if there is one.
bool find_output(const fs::path& path, struct stat& status) {
  if (stat(path.c_str(), &status) == 0) return true;
  if (errno != ENOENT || path.empty()) fail("cannot write");
  return false;
}

bool is_written_directly(const struct stat& existing) {
  return is_standard_output(existing) || !S_ISREG(existing.st_mode);
}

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

input_file::input_file(const fs::path& path) : file_(std::fopen(path.c_str(), "rb")) {
  if (!file_) fail("cannot open");
}

index_t input_file::read(void* to, index_t size) {
  const std::size_t count = std::fread(to, 1, size, file_.get());
  if (std::ferror(file_.get()) != 0) fail("cannot read");
  return static_cast<index_t>(count);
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

std::optional<index_t> input_file::remaining() const {
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return std::max<index_t>(status.st_size - ftello(file_.get()), 0);
}

output_file::output_file(const fs::path& path) {
  struct stat existing{};
  const bool exists = find_output(path, existing);
  if (exists && is_written_directly(existing)) {
    file_.reset(is_standard_output(existing) ? fdopen(dup(STDOUT_FILENO), "wb")
                                             : std::fopen(path.c_str(), "wb"));
    if (!file_) fail("cannot write");
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail("cannot write");

  // A link keeps pointing at the file that it names.
  target_ = follow_links(path);
  temporary_ = std::make_unique<temporary>(target_.parent_path());
  file_.reset(fdopen(dup(temporary_->descriptor()), "wb"));
  if (!file_) fail("cannot write");
  if (exists) fchmod(temporary_->descriptor(), existing.st_mode & 0777U);
}

void output_file::write(const void* from, index_t size) {
  if (size > 0 && std::fwrite(from, size, 1, file_.get()) != 1) fail("cannot write");
}

void output_file::close() {
  if (std::fflush(file_.get()) != 0) fail("cannot write");
  // The target may be the only copy of the data, so the new one reaches the disk first.
  if (temporary_ && fsync(fileno(file_.get())) != 0) fail("cannot write");
  file_.reset();
}

void output_file::commit() {
  if (file_) close();
  if (temporary_) temporary_->move_to(target_);
}

void write_into(const fs::path& path, index_t offset, const void* from, index_t size) {
  const std::unique_ptr<std::FILE, file_closer> file{std::fopen(path.c_str(), "r+b")};
  if (!file) fail("cannot write");
  write_at(fileno(file.get()), offset, from, size);
  if (fsync(fileno(file.get())) != 0) fail("cannot write");
}

std::optional<fs::path> folder_of_output(const fs::path& path) {
  struct stat existing{};
  if (find_output(path, existing) && is_written_directly(existing)) return {};
  return fs::absolute(follow_links(path)).parent_path();
}

bool same_file(const fs::path& one, const fs::path& other) {
  struct stat first{};
  struct stat second{};
  const bool first_exists = naming(one, [&] { return find_output(one, first); });
  const bool second_exists = naming(other, [&] { return find_output(other, second); });
  if (first_exists != second_exists) return false;
  if (first_exists) return same_inode(first, second);
  return fs::weakly_canonical(fs::absolute(follow_links(one))) ==
         fs::weakly_canonical(fs::absolute(follow_links(other)));
}

}  // namespace stridewise::npy
