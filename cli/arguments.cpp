#include "arguments.hpp"

#include "file_sort/budget.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

namespace stridewise::cli {
namespace {

[[noreturn]] void refuse(std::string_view text, const std::string& wanted) {
  throw argument_error(std::string{"'"}.append(text) + "' is not " + wanted);
}

template <class Number>
bool read_number(std::string_view digits, Number& value) {
  const auto [end, problem] = std::from_chars(digits.begin(), digits.end(), value);
  return problem == std::errc{} && end == digits.end();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const std::string_view part = parts.emplace_back(text.substr(0, text.find(separator)));
    if (part.size() == text.size()) return parts;
    text.remove_prefix(part.size() + 1);
  }
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

std::string in_lower_case(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

}  // namespace

std::string parse_input(std::string_view text) {
  return std::string{text == "-" ? "/dev/stdin" : text};
}

std::string parse_output(std::string_view text) {
  const std::string lower = in_lower_case(text);
  for (const std::string ending : {".csv", ".tsv", ".txt", ".json", ".parquet", ".npz"}) {
    if (!lower.ends_with(ending)) continue;
    refuse(text, "a name for this output, whose format is .npy and not " + ending);
  }
  return std::string{text == "-" ? "/dev/stdout" : text};
}

index_t parse_count(std::string_view text) {
  index_t count = 0;
  if (!read_number(text, count) || count < 0) refuse(text, "a whole number from 0 to 2^63 - 1");
  return count;
}

index_t parse_memory(std::string_view text) {
  const std::string lower = in_lower_case(text);
  std::string_view number = lower;
  double unit = 1;
  for (int power = 1; const std::string letter : {"k", "m", "g", "t"}) {
    if (remove_suffix(number, letter) || remove_suffix(number, letter + "ib")) {
      unit = std::pow(1024, power);
    } else if (remove_suffix(number, letter + "b")) {
      unit = std::pow(1000, power);
    }
    if (unit > 1) break;
    ++power;
  }
  double amount = 0;
  if (!read_number(number, amount) || !(amount * unit < 0x1p63)) {
    refuse(text, "an amount of memory, such as 500000000, 512M or 1.5G");
  }
  if (amount * unit < file_sort::least_cap) {
    refuse(text, "enough; the least is " + std::to_string(file_sort::least_cap >> 20) + "M");
  }
  return static_cast<index_t>(amount * unit);
}

std::vector<index_t> parse_shape(std::string_view text) {
  std::vector<index_t> shape;
  for (const std::string_view part : split(text, ',')) {
    if (!read_number(part, shape.emplace_back()) || shape.back() < 0) {
      refuse(text, "a list of extents, such as 480,640");
    }
  }
  return shape;
}

axis_list parse_axes(std::string_view text) {
  std::vector<int> axes;
  for (const std::string_view part : split(text, ',')) {
    if (!read_number(part, axes.emplace_back()))
      refuse(text, "an axis or a list, such as 0 or 1,2");
  }
  return axes;
}

std::vector<double> parse_fractions(std::string_view text) {
  std::vector<double> fractions;
  for (const std::string_view part : split(text, ',')) {
    double& fraction = fractions.emplace_back();
    const bool is_fraction = read_number(part, fraction) && 0 <= fraction && fraction <= 1;
    if (!is_fraction) refuse(part, "a number from 0 to 1");
  }
  return fractions;
}

quantile_method parse_method(std::string_view text) {
  if (text == "linear") return quantile_method::linear;
  if (text == "lower") return quantile_method::lower;
  if (text == "higher") return quantile_method::higher;
  if (text == "nearest") return quantile_method::nearest;
  if (text == "midpoint") return quantile_method::midpoint;
  refuse(text, "linear, lower, higher, nearest or midpoint");
}

bit_range parse_bits(std::string_view text) {
  const std::vector<std::string_view> ends = split(text, ':');
  bit_range bits;
  if (ends.size() != 2 || !read_number(ends[0], bits.begin) || !read_number(ends[1], bits.end)) {
    refuse(text, "BEGIN:END, such as 0:16");
  }
  return bits;
}

nan_position parse_nans(std::string_view text) {
  if (text != "first" && text != "last") refuse(text, "first or last");
  return text == "first" ? nan_position::first : nan_position::last;
}

dtype parse_index_type(std::string_view text) {
  if (text != "int32" && text != "int64") refuse(text, "int32 or int64");
  return text == "int32" ? dtype::int32 : dtype::int64;
}

npy::element parse_type(std::string_view text) {
  if (text == name_of(dtype::bfloat16)) return npy::number(dtype::bfloat16);
  const std::optional<npy::element> coded = npy::parse_type_code(text);
  if (!coded || coded->type == dtype::opaque) {
    refuse(text,
           "one of bool, int8 to int64, uint8 to uint64, float16, bfloat16, float32, float64, "
           "complex64, complex128, or a NumPy code such as '>f4'");
  }
  return *coded;
}

std::vector<field_choice> parse_fields(std::string_view text) {
  std::vector<field_choice> fields;
  for (std::string_view name : split(text, ',')) {
    std::optional<order> direction;
    if (remove_suffix(name, ":desc")) {
      direction = order::descending;
    } else if (remove_suffix(name, ":asc")) {
      direction = order::ascending;
    }
    if (name.empty()) refuse(text, "a list of fields, such as city,age:desc");
    fields.push_back({std::string{name}, direction});
  }
  return fields;
}

}  // namespace stridewise::cli
