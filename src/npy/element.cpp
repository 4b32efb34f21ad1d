#include "npy/element.hpp"

#include <stridewise/error.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>

namespace stridewise::npy {
namespace {

constexpr bool little_endian = std::endian::native == std::endian::little;

struct spelling {
  dtype type;
  /// What NumPy writes.
  std::string_view code;
  std::string_view letter;
};

constexpr spelling spellings[] = {
    {dtype::boolean, "b1", "?"},   {dtype::int8, "i1", "b"},        {dtype::int16, "i2", "h"},
    {dtype::int32, "i4", "i"},     {dtype::int64, "i8", "q"},       {dtype::uint8, "u1", "B"},
    {dtype::uint16, "u2", "H"},    {dtype::uint32, "u4", "I"},      {dtype::uint64, "u8", "Q"},
    {dtype::float16, "f2", "e"},   {dtype::float32, "f4", "f"},     {dtype::float64, "f8", "d"},
    {dtype::complex64, "c8", "F"}, {dtype::complex128, "c16", "D"},
};

constexpr std::string_view time_units[] = {"Y",  "M",  "W",  "D",  "h",  "m",  "s",
                                           "ms", "us", "ns", "ps", "fs", "as", "generic"};

element coded_number(dtype type, std::string_view code, bool swapped) {
  swapped = swapped && size_of(type) > 1;
  const char order = size_of(type) == 1 ? '|' : little_endian == swapped ? '>' : '<';
  return {type, size_of(type), swapped, std::string{'\'', order}.append(code) + '\''};
}

/// Nothing, or such as "[D]" or "[25us]".
bool is_time_unit(std::string_view text) {
  if (text.empty()) return true;
  if (!text.starts_with('[') || !text.ends_with(']')) return false;
  std::int32_t multiple = 1;
  const auto [unit, problem] = std::from_chars(text.begin() + 1, text.end(), multiple);
  return problem != std::errc::result_out_of_range && multiple > 0 &&
         std::ranges::count(time_units, std::string_view{unit, text.end() - 1}) > 0;
}

std::optional<element> parse_number(std::string_view text, bool swapped) {
  for (const auto& [type, code, letter] : spellings) {
    if (text == code || text == letter || text == name_of(type)) {
      return coded_number(type, code, swapped);
    }
  }
  const std::string_view kind = text.substr(0, text.find('['));
  const std::string_view unit = text.substr(kind.size());
  const bool is_date = kind == "M8" || kind == "datetime64";
  if ((!is_date && kind != "m8" && kind != "timedelta64") || !is_time_unit(unit)) return {};
  return coded_number(dtype::time64, std::string{is_date ? "M8" : "m8"}.append(unit), swapped);
}

/// A key of several words takes a sort for each.
constexpr index_t longest_string = 1 << 16;

element string_of(index_t letters, bool is_unicode, bool swapped) {
  const index_t size = letters * (is_unicode ? 4 : 1);
  if (size == 0) return {.refusal = "strings of no letters"};
  if (size > longest_string) {
    return {.size = size, .refusal = "strings above the limit of 65,536 bytes"};
  }
  // Letters that start with their highest byte compare as the bytes do.
  const bool low_byte_first = is_unicode && swapped != little_endian;
  const char* const kind = !is_unicode ? "'|S" : low_byte_first ? "'<U" : "'>U";
  return {.size = size,
          .descr = kind + std::to_string(letters) + '\'',
          .refusal = "strings, not numbers",
          .word_size = low_byte_first ? 4 : 8,
          .words_are_swapped = low_byte_first != little_endian};
}

/// One that is no number, but can be moved.
std::optional<element> parse_opaque(std::string_view code, bool swapped) {
  const bool long_double = code == "f12" || code == "f16" || code == "c24" || code == "c32";
  if (!long_double && code.find_first_of("SUaV") != 0) return {};
  std::uint32_t count = 0;
  const auto [end, problem] = std::from_chars(code.begin() + 1, code.end(), count);
  if (problem != std::errc{} || end != code.end()) return {};
  if (long_double) {
    return element{.size = count,
                   .refusal = "long double numbers, which are not supported; save them as float64"};
  }
  if (code[0] != 'V') return string_of(count, code[0] == 'U', swapped);
  return element{.size = count,
                 .descr = swapped ? "" : "'|V" + std::to_string(count) + '\'',
                 .refusal = "plain bytes (void), not numbers"};
}

}  // namespace

element number(dtype type) {
  return parse_number(name_of(type), false).value_or(element{type, size_of(type)});
}

std::optional<element> parse_type_code(std::string_view code) {
  const bool swapped = code.starts_with(little_endian ? '>' : '<');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.starts_with('O') || code == "object") {
    throw error("holds pickled Python objects, not numbers");
  }
  if (std::optional<element> found = parse_number(code, swapped)) return found;
  return parse_opaque(code, swapped);
}

void convert_byte_order(const element& type, std::byte* data, index_t size) {
  if (!type.swapped) return;
  const bool complex = type.type == dtype::complex64 || type.type == dtype::complex128;
  const index_t width = type.size / (complex ? 2 : 1);
  for (index_t at = 0; at < size; at += width) std::reverse(data + at, data + at + width);
}

}  // namespace stridewise::npy
