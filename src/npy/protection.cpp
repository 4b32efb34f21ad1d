#include "npy/protection.hpp"

#include "npy/system.hpp"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <sstream>
#include <vector>

namespace stridewise::npy {
namespace {

/// These are the kernel's digests of one file's bytes and inode, and would be wrong for another.
bool is_digest(const std::string& name) { return name == "security.ima" || name == "security.evm"; }

/// For a call that gives the new file a `part` of the old one's protection.
void keep(bool kept, const char* part, const std::string& name = {}) {
  if (kept) return;
  const int reason = errno;
  const std::string doing = std::string{"cannot keep its "} + part + name;
  errno = reason;
  fail(doing.c_str());
}

}  // namespace

template <class File, class Stat, class List, class Get>
protection::protection(File file, Stat status_of, List list, Get get) {
  struct stat status{};
  if (status_of(file, &status) != 0) fail("cannot write");
  owner_ = status.st_uid;
  group_ = status.st_gid;
  mode_ = status.st_mode & ALLPERMS;

  std::vector<char> bytes(XATTR_SIZE_MAX);
  const ssize_t listed = list(file, bytes.data(), bytes.size());
  if (listed < 0 && errno == ENOTSUP) return;
  keep(listed >= 0, "extended attributes");
  std::istringstream names{std::string(bytes.data(), listed)};
  for (std::string name; std::getline(names, name, '\0');) {
    if (is_digest(name)) continue;
    const ssize_t size = get(file, name.c_str(), bytes.data(), bytes.size());
    keep(size >= 0, "attribute ", name);
    attributes_[name].assign(bytes.data(), size);
  }
}

protection protection::of(const std::filesystem::path& path) {
  return {path.c_str(), stat, listxattr, getxattr};
}

protection protection::of(int descriptor) { return {descriptor, fstat, flistxattr, fgetxattr}; }

// Only what differs is set, since some file systems fix these things and refuse every such call.
void protection::give_to(int descriptor) const {
  const protection before = of(descriptor);
  const auto has_our_owners = [&](const protection& other) {
    return other.owner_ == owner_ && other.group_ == group_;
  };
  keep(has_our_owners(before) || fchown(descriptor, owner_, group_) == 0, "owner and group");

  // An ACL that came from the folder must go before the mode gives it force.
  for (const auto& [name, value] : before.attributes_) {
    keep(attributes_.contains(name) || fremovexattr(descriptor, name.c_str()) == 0,
         "lack of the attribute ", name);
  }
  for (const auto& [name, value] : attributes_) {
    if (before.attributes_.contains(name) && before.attributes_.at(name) == value) continue;
    keep(fsetxattr(descriptor, name.c_str(), value.data(), value.size(), 0) == 0, "attribute ",
         name);
  }
  keep(of(descriptor).mode_ == mode_ || fchmod(descriptor, mode_) == 0, "mode");

  // A call may succeed and do less, as chmod does with the set-group-id bit of another's group.
  const protection after = of(descriptor);
  if (!has_our_owners(after)) throw error("cannot keep its owner and group");
  if (after.mode_ != mode_) throw error("cannot keep its mode");
}

}  // namespace stridewise::npy
