#include "npy/replacement.hpp"

#include "npy/output_path.hpp"
#include "npy/protection.hpp"
#include "npy/system.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace stridewise::npy {
namespace {

/// `STATX_ATTR_MOUNT_ROOT`, which headers before Linux 5.8 lack.
constexpr unsigned mount_root = 0x2000;

namespace fs = std::filesystem;

/// Throws unless we may write what is at `target`, and a rename can replace it.
protection protection_at(const fs::path& target) {
  struct statx old{};
  if (statx(AT_FDCWD, target.c_str(), 0, 0, &old) != 0) {
    if (errno != ENOENT) fail("cannot write");
    // An empty file shows what the umask or the folder's default ACL gives.
    return protection::of(temporary{target.parent_path(), DEFFILEMODE}.descriptor());
  }
  if (access(target.c_str(), W_OK) != 0) fail("cannot write");
  if ((old.stx_attributes & STATX_ATTR_APPEND) != 0) throw error("cannot write: it is append-only");
  if ((old.stx_attributes & mount_root) != 0) {
    throw error("is a mount point, which cannot be replaced; mount its folder instead");
  }
  return protection::of(target);
}

}  // namespace

replacement::replacement(const fs::path& path)
    : target_(end_of_links(path)),
      file_(target_.parent_path()),
      folder_(opendir(target_.parent_path().c_str())) {
  if (!folder_) fail("cannot open its folder, to sync it");
}

void replacement::protect() { protection_at(target_).give_to(file_.descriptor()); }

void replacement::seal() {
  protect();
  // The target may be the only copy of the data, so the new one reaches the disk first.
  wait_for_disk(file_.descriptor());
}

void replacement::settle() {
  // The file has changed too, if it had no name when it was sealed.
  for (const int changed : {file_.descriptor(), dirfd(folder_.get())}) {
    wait_for_disk(changed, "is written, but may not be on the disk");
  }
}

}  // namespace stridewise::npy
