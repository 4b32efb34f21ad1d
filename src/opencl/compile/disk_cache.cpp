#include "opencl/compile/disk_cache.hpp"

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <utility>

// A file is the key, a null byte, the binary, and the hash of those.

namespace stridewise::detail::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t hash_digits = 16;
constexpr std::uintmax_t largest_file = std::uintmax_t{1} << 28;

/// 64-bit FNV-1a, which is the same in every build.
std::string hash(std::string_view bytes) {
  std::uint64_t state = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) state = (state ^ byte) * 0x100000001b3;
  std::string digits(hash_digits, '0');
  for (char& digit : digits) digit = "0123456789abcdef"[std::exchange(state, state << 4) >> 60];
  return digits;
}

/// Empty if there is none.
fs::path cache_folder() {
  if (const char* chosen = std::getenv("STRIDEWISE_CACHE_DIR")) return chosen;
  for (const auto& [variable, below] :
       {std::pair{"XDG_CACHE_HOME", "stridewise"}, std::pair{"HOME", ".cache/stridewise"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return fs::path{base} / below;
  }
  return {};
}

}  // namespace

cache_entry::cache_entry(std::string key) : key_(std::move(key) + '\0'), path_(cache_folder()) {
  if (enabled()) path_ /= hash(key_) + ".clbin";
}

std::string cache_entry::load() const {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path_, failure);
  if (failure || size < key_.size() + hash_digits || size > largest_file) return {};
  std::string file(size, '\0');
  std::ifstream{path_, std::ios::binary}.read(file.data(), std::ssize(file));
  const std::string_view body{file.data(), size - hash_digits};
  if (!body.starts_with(key_) || !file.ends_with(hash(body))) return {};
  return std::string{body.substr(key_.size())};
}

void cache_entry::store(const std::string& binary) const {
  if (!enabled() || binary.empty()) return;
  std::string contents = key_ + binary;
  contents += hash(contents);
  std::error_code ignored;
  fs::create_directories(path_.parent_path(), ignored);
  // Other processes see the file whole or not at all.
  std::string draft = path_.string() + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const bool written = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) != 0 || !written || std::rename(draft.c_str(), path_.c_str()) != 0) {
    std::remove(draft.c_str());
  }
}

}  // namespace stridewise::detail::opencl
