#include "npy/temporary.hpp"

#include "npy/system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <random>
#include <string>
#include <utility>

namespace stridewise::npy {
namespace {

std::string link_to(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

}  // namespace

temporary::temporary(std::filesystem::path folder, mode_t mode)
    : folder_(folder.empty() ? "." : std::move(folder)),
      descriptor_(open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode)) {
  // Without /proc a file that has no name could never be given one.
  if (descriptor_ >= 0 && access(link_to(descriptor_).c_str(), F_OK) == 0) return;
  if (descriptor_ >= 0) close(descriptor_);
  take_name([&](const char* name) {
    return descriptor_ = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  });
}

// NFS would rename a file that loses its name while it is open, so the name goes last.
temporary::~temporary() { close(descriptor_); }

template <class Create>
void temporary::take_name(const Create& create) {
  std::random_device random;
  auto name = std::make_unique<passing_name>(
      folder_ / (".stridewise-" + std::to_string(random()) + std::to_string(random())));
  if (create(name->path().c_str()) < 0) fail("cannot write");
  name_ = std::move(name);
}

const std::filesystem::path& temporary::name() {
  if (!has_name()) {
    take_name([link = link_to(descriptor_)](const char* name) {
      return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
  }
  return name_->path();
}

void temporary::move_to(const std::filesystem::path& target) {
  if (std::rename(name().c_str(), target.c_str()) != 0) fail("cannot write");
  forget_name();
}

}  // namespace stridewise::npy
