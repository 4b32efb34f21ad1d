#include "npy/file.hpp"

#include <stridewise/error.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <string>
#include <system_error>

namespace stridewise::npy {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char* doing) {
  const std::string reason = std::generic_category().message(errno);
  throw error(std::string{doing} + ": " + reason);
}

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

}  // namespace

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
  const bool inherited = exists && is_standard_output(existing);
  if (inherited || (exists && !S_ISREG(existing.st_mode))) {
    file_.reset(inherited ? fdopen(dup(STDOUT_FILENO), "wb") : std::fopen(path.c_str(), "wb"));
    if (!file_) fail("cannot write");
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail("cannot write");

  // A link keeps pointing at the file that it names.
  target_ = follow_links(path);
  const fs::path temporary =
      target_.parent_path() / (".stridewise-" + std::to_string(std::random_device{}()));
  file_.reset(std::fopen(temporary.c_str(), "wbx"));
  if (!file_) fail("cannot write");
  temporary_ = temporary;
  if (exists) fchmod(fileno(file_.get()), existing.st_mode & 0777U);
}

output_file::~output_file() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void output_file::write(const void* from, index_t size) {
  if (size > 0 && std::fwrite(from, size, 1, file_.get()) != 1) fail("cannot write");
}

void output_file::close() {
  if (std::fflush(file_.get()) != 0) fail("cannot write");
  // The target may be the only copy of the data, so the new one reaches the disk first.
  if (!temporary_.empty() && fsync(fileno(file_.get())) != 0) fail("cannot write");
  file_.reset();
}

void output_file::commit() {
  if (file_) close();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail("cannot write");
  temporary_.clear();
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
