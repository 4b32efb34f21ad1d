#include "table.hpp"

#include <array>
#include <charconv>
#include <cstdint>
#include <limits>
#include <string>

namespace stridewise::cli {
namespace {

template <class Number>
std::string digits_of(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

std::string digits_of_time(std::int64_t count) {
  return count == std::numeric_limits<std::int64_t>::min() ? "NaT" : digits_of(count);
}

template <class Number>
void print_as(std::ostream& out, const any_const_view& matrix,
              std::string (*digits)(Number) = digits_of) {
  const auto numbers = matrix.as<const Number, 2>();
  for (index_t row = 0; row < numbers.extent(0) && out; ++row) {
    for (index_t column = 0; column < numbers.extent(1); ++column) {
      out << (column == 0 ? "" : "\t") << digits(numbers(row, column));
    }
    out << '\n';
  }
}

}  // namespace

void print_table(std::ostream& out, const any_const_view& matrix) {
  switch (matrix.dtype()) {
    case dtype::int8: return print_as<std::int8_t>(out, matrix);
    case dtype::int16: return print_as<std::int16_t>(out, matrix);
    case dtype::int32: return print_as<std::int32_t>(out, matrix);
    case dtype::int64: return print_as<std::int64_t>(out, matrix);
    case dtype::boolean:
    case dtype::uint8: return print_as<std::uint8_t>(out, matrix);
    case dtype::uint16: return print_as<std::uint16_t>(out, matrix);
    case dtype::uint32: return print_as<std::uint32_t>(out, matrix);
    case dtype::uint64: return print_as<std::uint64_t>(out, matrix);
    case dtype::float32: return print_as<float>(out, matrix);
    case dtype::float64: return print_as<double>(out, matrix);
    case dtype::time64: return print_as<std::int64_t>(out, matrix, digits_of_time);
    default: throw type_error("cannot print " + std::string{name_of(matrix.dtype())});
  }
}

}  // namespace stridewise::cli
