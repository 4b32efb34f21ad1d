#include "npy/file.hpp"

#include <stridewise/error.hpp>

#include <sys/stat.h>
#include <unistd.h>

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

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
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

std::optional<index_t> input_file::remaining() const {
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return status.st_size - ftello(file_.get());
}

output_file::output_file(const fs::path& path) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail("cannot write");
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

void output_file::commit() {
  if (std::fflush(file_.get()) != 0) fail("cannot write");
  if (temporary_.empty()) return;
  // The target may be the only copy of the data, so the new one reaches the disk first.
  if (fsync(fileno(file_.get())) != 0) fail("cannot write");
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail("cannot write");
  temporary_.clear();
}

}  // namespace stridewise::npy
