#include "npy/output_path.hpp"

#include "npy/system.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace stridewise::npy {
namespace {

namespace fs = std::filesystem;

bool same_inode(const struct stat& one, const struct stat& other) {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/// Fills `status` with that of the file at `path`, if there is one.
bool find_output(const fs::path& path, struct stat& status) {
  if (stat(path.c_str(), &status) == 0) return true;
  if (errno != ENOENT || path.empty()) fail("cannot write");
  return false;
}

}  // namespace

fs::path end_of_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return "." / path;
}

bool is_standard_output(const fs::path& path) {
  struct stat file{};
  struct stat output{};
  return find_output(path, file) && fstat(STDOUT_FILENO, &output) == 0 && same_inode(output, file);
}

std::optional<fs::path> folder_of_output(const fs::path& path) {
  struct stat existing{};
  if (find_output(path, existing) &&
      (!S_ISREG(existing.st_mode) || existing.st_nlink == 0 || is_standard_output(path))) {
    return {};
  }
  return end_of_links(path).parent_path();
}

bool same_file(const fs::path& one, const fs::path& other) {
  struct stat first{};
  struct stat second{};
  const bool first_exists = naming(one, [&] { return find_output(one, first); });
  const bool second_exists = naming(other, [&] { return find_output(other, second); });
  if (first_exists != second_exists) return false;
  if (first_exists) return same_inode(first, second);
  return fs::weakly_canonical(fs::absolute(end_of_links(one))) ==
         fs::weakly_canonical(fs::absolute(end_of_links(other)));
}

}  // namespace stridewise::npy
