#pragma once

#include <filesystem>
#include <string>

namespace stridewise::detail::opencl {

/// The file that keeps a built program between processes. It holds the whole key and a checksum, so
/// a driver never sees a binary that is stale or damaged. Nothing here fails: a miss costs a build.
class cache_entry {
 public:
  /// `key` is everything that the binary depends on.
  explicit cache_entry(std::string key);

  /// False if the cache is turned off or has no home.
  bool enabled() const { return !path_.empty(); }
  /// Empty if there is no whole binary for the key.
  std::string load() const;
  void store(const std::string& binary) const;

 private:
  std::string key_;
  std::filesystem::path path_;
};

}  // namespace stridewise::detail::opencl
