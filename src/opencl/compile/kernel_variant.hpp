#pragma once

#include "core/numbers/unsigned.hpp"

#include <stridewise/config.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// What the library's kernels are built from. A call looks a variant up for each kernel that it
// starts, so nothing here takes heap memory.

namespace stridewise::detail::opencl {

/// The macros that choose a variant of a kernel.
class macros {
 public:
  /// These and one more, whose value is `value` joined to `suffix`.
  macros with(std::string_view name, std::string_view value = "1",
              std::string_view suffix = {}) const {
    using namespace std::string_view_literals;
    macros more = *this;
    // OpenCL defines `-D` only with a blank after it.
    for (const std::string_view part : {" -D "sv, name, "="sv, value, suffix}) {
      for (const char letter : part) more.text_.at(more.size_++) = letter;
    }
    return more;
  }

  /// For a compiler. Each starts with a blank.
  std::string_view options() const { return {text_.data(), size_}; }

  friend auto operator<=>(const macros& a, const macros& b) { return a.options() <=> b.options(); }

 private:
  std::array<char, 256> text_{};
  std::size_t size_ = 0;
};

/// One of the library's kernels, before the size of its groups is known.
struct kernel_variant {
  std::string_view file;
  const char* name;
  macros defines{};
  index_t items = 1;  ///< For each work-item: a power of two.
  /// At least the local memory that it takes for each work-item, and for the group besides.
  index_t local_bytes_each = 0;
  index_t local_bytes_once = 0;
  bool is_large = false;   ///< Unrolling it for a CPU takes too long.
  bool is_serial = false;  ///< A group is one work-item.
  index_t serial_items = 1;
};

/// For work in which no group has more than one tile.
inline kernel_variant for_one_tile(kernel_variant variant) {
  if (!variant.is_serial) variant.defines = variant.defines.with("ONE_TILE");
  return variant;
}

/// The OpenCL C type of a word of 1, 2, 4, 8 or 16 bytes.
constexpr std::string_view word_type(index_t size) {
  if (size <= 2) return size == 1 ? "uchar" : "ushort";
  if (size <= 8) return size == 4 ? "uint" : "ulong";
  return "uint4";
}

inline macros word_macro(index_t size) { return macros{}.with("WORD", word_type(size)); }

/// The bytes in which a kernel holds a key's code, as `code_for`.
constexpr index_t code_size(index_t key_size) { return key_size == 8 ? 8 : 4; }

inline macros code_macros(index_t key_size) {
  return macros{}.with("BITS", word_type(key_size)).with("CODE", word_type(code_size(key_size)));
}

/// At least the local memory that a work-item's `items` take in a padded tile.
constexpr index_t padded_bytes(index_t items, index_t slot_size) { return (items + 1) * slot_size; }

/// What a work-item takes of a `team_storage`.
constexpr index_t team_bytes(index_t value_size) { return 2 * value_size; }

/// Both are powers of two.
struct group_shape {
  index_t size;
  index_t items;

  index_t tile() const { return size * items; }
};

}  // namespace stridewise::detail::opencl
