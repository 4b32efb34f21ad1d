#pragma once

#include <stridewise/config.hpp>
#include <stridewise/error.hpp>

#include <cstdio>
#include <filesystem>
#include <memory>

// What all kinds of file share. Their failures throw `error`, with the system's reason.

namespace stridewise::npy {

/// Gives the reason that `errno` holds.
[[noreturn]] void fail(const char* doing);

/// Each moves all of its bytes, wherever the descriptor stands.
void read_at(int descriptor, index_t offset, void* to, index_t size);
void write_at(int descriptor, index_t offset, const void* from, index_t size);

/// Waits until a file or folder is on the disk, unless it is of a kind that has none, such as a
/// pipe.
void wait_for_disk(int descriptor, const char* doing = "cannot write");

struct file_closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using open_file = std::unique_ptr<std::FILE, file_closer>;

/// Calls `work`, and puts the path before the message of any `error` that it throws.
template <class Function>
auto naming(const std::filesystem::path& path, Function work) {
  try {
    return work();
  } catch (const error& problem) {
    throw error(path.string() + ": " + problem.what());
  }
}

}  // namespace stridewise::npy
