#include "npy/header.hpp"

#include <stridewise/error.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <string_view>

namespace stridewise::npy {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "\x93NUMPY";
constexpr index_t longest_header = 1 << 20;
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

void parse_type(std::string_view text, header& head) {
  std::string_view code = text;
  head.swapped = code.starts_with(little_endian ? '>' : '<');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);

  for (const type_code& known : type_codes) {
    if (known.code == code) {
      head.type = known.type;
      return;
    }
  }
  if (code.starts_with("M8") || code.starts_with("m8")) {
    head.type = dtype::time64;
    head.time_type = code;
    return;
  }
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
    throw error("holds long double numbers, which are not supported; save them as float64");
  }
  if (code.starts_with('O')) throw error("holds pickled Python objects, not numbers");
  if (code.find_first_of("SUa") == 0) throw error("holds strings, not numbers");
  throw error("holds elements of type '" + std::string{text} + "', which are not numbers");
}

/// Reads the Python dictionary that a header is written as.
class dictionary_parser {
 public:
  explicit dictionary_parser(std::string_view text) : rest_(text) {}

  header parse() {
    header head;
    unsigned seen = 0;
    expect("{");
    list_until("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        if (accept("["))
          throw error("holds records; save the field to sort as an array of its own");
        parse_type(string(), head);
        seen |= 1U;
      } else if (key == "fortran_order") {
        head.fortran_order = accept("True");
        if (!head.fortran_order) expect("False");
        seen |= 2U;
      } else if (key == "shape") {
        expect("(");
        head.shape.clear();
        list_until(")", [&] { head.shape.push_back(extent()); });
        seen |= 4U;
      } else {
        damaged("'descr', 'fortran_order' or 'shape'");
      }
    });
    if (seen != 7) damaged("all of 'descr', 'fortran_order' and 'shape'");
    return head;
  }

 private:
  [[noreturn]] static void damaged(std::string_view expected) {
    throw error("has a damaged header: expected " + std::string{expected});
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(token);
  }

  template <class Function>
  void list_until(std::string_view closer, Function read_item) {
    while (!accept(closer)) {
      read_item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view string() {
    const char quote = accept("\"") ? '"' : (expect("'"), '\'');
    std::size_t length = 0;
    while (length < rest_.size() && rest_[length] != quote && rest_[length] >= ' ') ++length;
    if (length > 64 || !rest_.substr(length).starts_with(quote)) damaged("a short string");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  index_t extent() {
    skip_spaces();
    index_t value = 0;
    const auto [end, problem] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (problem != std::errc{} || value < 0) damaged("an extent from 0 to 2^63 - 1");
    rest_ = {end, rest_.end()};
    accept("L");  // Python 2 wrote long integers so.
    return value;
  }

  std::string_view rest_;
};

std::string read_text(input_file& file, index_t size) {
  std::string text(size, '\0');
  if (file.read(text.data(), size) < size) throw error("is truncated: it ends inside its header");
  return text;
}

std::string type_text(const header& head) {
  std::string_view code = head.time_type;
  for (const type_code& known : type_codes) {
    if (known.type == head.type) code = known.code;
  }
  if (code.empty()) throw error(".npy has no type for " + std::string{name_of(head.type)});
  const char order = little_endian == head.swapped ? '>' : '<';
  return (size_of(head.type) == 1 ? '|' : order) + std::string{code};
}

}  // namespace

header read_header(input_file& file) {
  std::string start(magic.size(), '\0');
  start.resize(file.read(start.data(), magic.size()));
  if (start.empty()) throw error("is empty");
  if (start.starts_with("PK"))
    throw error("is a zip archive, such as .npz; extract a .npy from it");
  if (start != magic) throw error("is not a .npy file; write one with numpy.save");

  const int version = static_cast<unsigned char>(read_text(file, 2)[0]);
  if (version < 1 || version > 3) {
    throw error("has .npy version " + std::to_string(version) + ", but only 1 to 3 are known");
  }
  index_t length = 0;
  for (int shift = 0; const char byte : read_text(file, version == 1 ? 2 : 4)) {
    length |= index_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > longest_header) {
    throw error("has a header of " + std::to_string(length) + " bytes, above the limit of 1 MiB");
  }
  return dictionary_parser{read_text(file, length)}.parse();
}

void write_header(output_file& file, const header& head) {
  std::string text = "{'descr': '" + type_text(head) + "', 'fortran_order': ";
  text += head.fortran_order ? "True, 'shape': (" : "False, 'shape': (";
  for (const index_t extent : head.shape) text += std::to_string(extent) + ", ";
  text += "), }";

  // Version 1 has room for any shape. Padding puts the data at a multiple of 64 bytes.
  std::string start = std::string{magic} + std::string{"\x01\x00"sv};
  text.append(63 - (start.size() + 2 + text.size()) % 64, ' ') += '\n';
  start += {static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)};
  start += text;
  file.write(start.data(), static_cast<index_t>(start.size()));
}

}  // namespace stridewise::npy
