#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>

namespace stridewise::npy {

/// What a file passes on to one that takes its place. Failures throw `error`.
class protection {
 public:
  static protection of(const std::filesystem::path& path);
  static protection of(int descriptor);

  /// Makes that of a private file of ours the same, without opening it to anyone else on the way.
  /// It comes after the last write, which would clear the set-id bits and the capabilities.
  void give_to(int descriptor) const;

 private:
  template <class File, class Stat, class List, class Get>
  protection(File file, Stat status_of, List list, Get get);

  uid_t owner_;
  gid_t group_;
  mode_t mode_;
  /// The extended ones, by name. An ACL is one of them.
  std::map<std::string, std::string> attributes_;
};

}  // namespace stridewise::npy
