#include "npy/element.hpp"

#include <stridewise/error.hpp>

#include <bit>
#include <charconv>
#include <cstdint>
#include <utility>

namespace stridewise::npy {
namespace {

constexpr int deepest_nesting = 32;
constexpr index_t largest_record = INT32_MAX;
constexpr bool little_endian = std::endian::native == std::endian::little;

struct type_code {
  std::string_view code;
  dtype type;
};

constexpr type_code type_codes[] = {
    {"b1", dtype::boolean},   {"i1", dtype::int8},        {"i2", dtype::int16},
    {"i4", dtype::int32},     {"i8", dtype::int64},       {"u1", dtype::uint8},
    {"u2", dtype::uint16},    {"u4", dtype::uint32},      {"u8", dtype::uint64},
    {"f2", dtype::float16},   {"f4", dtype::float32},     {"f8", dtype::float64},
    {"c8", dtype::complex64}, {"c16", dtype::complex128},
};

element coded_number(dtype type, std::string_view code, bool swapped) {
  const char order = size_of(type) == 1 ? '|' : little_endian == swapped ? '>' : '<';
  return {type, size_of(type), swapped, std::string{'\'', order}.append(code) + '\''};
}

/// Such as "M8" or "m8[25us]".
bool is_time_code(std::string_view code) {
  if (!code.starts_with("M8") && !code.starts_with("m8")) return false;
  const std::string_view unit = code.substr(2);
  return unit.empty() || (unit.size() > 2 && unit.starts_with('[') && unit.ends_with(']') &&
                          unit.find_first_not_of("0123456789YMWDhmsunpfa", 1) == unit.size() - 1);
}

std::string not_numbers(std::string_view code) {
  return "elements of type '" + std::string{code.substr(0, 64)} + "', which are not numbers";
}

[[noreturn]] void too_large() { throw error("has records above the limit of 2^31 - 1 bytes"); }

element array_of(const element& item, const std::vector<index_t>& shape) {
  if (shape.empty()) return item;
  index_t size = item.size;
  for (const index_t extent : shape) {
    if (extent > 0 && size > largest_record / extent) too_large();
    size *= extent;
  }
  return {.size = size, .refusal = "arrays, not single numbers"};
}

element read_nested(literal_reader& reader, int depth);

/// Reads `type[, shape])`, with which both a field and an array end.
element read_type_and_shape(literal_reader& reader, int depth) {
  element type = read_nested(reader, depth);
  if (reader.accept(",") && reader.rest().starts_with('(')) {
    type = array_of(type, reader.shape());
    reader.accept(",");
  }
  reader.expect(")");
  return type;
}

element read_field(literal_reader& reader, int depth) {
  reader.expect("(");
  std::optional<std::string> title;
  const bool titled = reader.accept("(");
  if (titled) {
    // A title may be any object, but only a string also names the field.
    if (reader.at_string()) title = reader.string();
    reader.skip_item();
    reader.expect(",");
  }
  std::string name = reader.string();
  if (titled) reader.expect(")");
  reader.expect(",");
  element field = read_type_and_shape(reader, depth);
  field.name = std::move(name);
  field.title = std::move(title);
  return field;
}

element read_record(literal_reader& reader, int depth) {
  const std::string_view start = reader.rest();
  element record{.refusal = "records, not single numbers"};
  reader.expect("[");
  reader.list_until("]", [&] {
    element member = read_field(reader, depth);
    member.offset = record.size;
    record.size += member.size;
    if (record.size > largest_record) too_large();
    const bool padding = member.name.empty() && member.type == dtype::opaque;
    if (!padding) record.fields.push_back(std::move(member));
  });
  record.descr = start.substr(0, start.size() - reader.rest().size());
  return record;
}

element read_nested(literal_reader& reader, int depth) {
  if (depth > deepest_nesting) {
    throw error("has records nested beyond the limit of " + std::to_string(deepest_nesting) +
                " levels");
  }
  if (reader.rest().starts_with('[')) return read_record(reader, depth + 1);
  if (reader.accept("(")) return read_type_and_shape(reader, depth + 1);
  const std::string code = reader.string();
  std::optional<element> simple = parse_type_code(code);
  if (!simple) throw error("holds " + not_numbers(code));
  return std::move(*simple);
}

}  // namespace

element number(dtype type) {
  for (const type_code& known : type_codes) {
    if (known.type == type) return coded_number(type, known.code, false);
  }
  return {type, size_of(type)};
}

std::optional<element> parse_type_code(std::string_view text) {
  std::string_view code = text;
  const bool swapped = code.starts_with(little_endian ? '>' : '<');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);

  for (const type_code& known : type_codes) {
    if (known.code == code) return coded_number(known.type, code, swapped);
  }
  if (is_time_code(code)) return coded_number(dtype::time64, code, swapped);
  if (code.starts_with('O')) throw error("holds pickled Python objects, not numbers");

  const bool long_double = code == "f12" || code == "f16" || code == "c24" || code == "c32";
  if (!long_double && code.find_first_of("SUaV") != 0) return {};
  std::uint32_t count = 0;
  const auto [end, problem] = std::from_chars(code.begin() + 1, code.end(), count);
  if (problem != std::errc{} || end != code.end()) return {};
  return element{
      .size = index_t{count} * (code[0] == 'U' ? 4 : 1),
      .refusal = long_double ? "long double numbers, which are not supported; save them as float64"
                 : code[0] == 'V' ? not_numbers(text)
                                  : "strings, not numbers"};
}

element read_element(literal_reader& reader) { return read_nested(reader, 0); }

}  // namespace stridewise::npy
