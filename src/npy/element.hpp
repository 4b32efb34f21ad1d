#pragma once

#include <stridewise/dtype.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stridewise::npy {

/// One of NumPy's types: that of an array's elements, or of a field of its records.
struct element {
  /// `dtype::opaque` for anything but one number or date.
  dtype type = dtype::opaque;
  index_t size = 0;
  /// Whether the file's byte order is the opposite of this machine's.
  bool swapped = false;
  /// The Python literal that names it in a header. Empty if there is none, and for nested records.
  std::string descr{};
  /// For an opaque one, the words that follow "holds" in a refusal.
  std::string refusal{};
  /// Of a record, without its padding.
  std::vector<element> fields{};
  /// Of a string that can be a key, the size of the widest unsigned integers that compare as its
  /// letters do, and whether those are swapped. A string itself is never swapped: it moves whole.
  index_t word_size = 0;
  bool words_are_swapped = false;

  /// Of a field. The offset is from the start of the record that it is a direct member of.
  std::string name{};
  std::optional<std::string> title{};
  index_t offset = 0;
};

inline bool is_record(const element& type) { return !type.fields.empty(); }
inline bool is_string(const element& type) { return type.word_size > 0; }

/// In this machine's byte order.
element number(dtype type);

/// From such as ">f4", "float32" or "|S12", if its size can be told. Throws `error` for objects.
std::optional<element> parse_type_code(std::string_view code);

/// Turns numbers from the file's byte order to this machine's, or back.
void convert_byte_order(const element& type, std::byte* data, index_t size);

}  // namespace stridewise::npy
