#include "algorithms/convert_value.hpp"

#include "core/numbers/conversion.hpp"

#include <charconv>
#include <cmath>
#include <limits>
#include <string>

namespace stridewise::detail {
namespace {

/// It holds every value of every type exactly.
using exact = long double;
static_assert(std::numeric_limits<exact>::digits >= 64);

bool has_sign(dtype type) {
  return kind_of(type) == number_kind::signed_ || kind_of(type) == number_kind::time;
}

exact read(const std::byte* place, dtype type) {
  const auto widened = [&]<class Stored>(Stored) {
    return with_bits_of<float>(widen<std::uint32_t>(load_bytes<Stored>(place)));
  };
  switch (type) {
    case dtype::boolean: return *place == std::byte{0} ? 0 : 1;
    case dtype::float16: return widened(float16{});
    case dtype::bfloat16: return widened(bfloat16{});
    case dtype::float32: return load_bytes<float>(place);
    case dtype::float64: return load_bytes<double>(place);
    default:
      return with_unsigned(size_of(type), [&]<class Bits>(Bits) -> exact {
        if (has_sign(type)) return load_bytes<std::make_signed_t<Bits>>(place);
        return load_bytes<Bits>(place);
      });
  }
}

/// The bits of a `float` that rounds to 16 bits as `number` does: of its two neighbours the odd
/// one, which is never a tie.
std::uint32_t round_to_odd(exact number) {
  const auto nearest = static_cast<float>(number);
  const auto bits = with_bits_of<std::uint32_t>(nearest);
  if (nearest == number || !std::isfinite(nearest)) return bits;
  return (std::abs(nearest) > std::abs(number) ? bits - 1 : bits) | 1;
}

/// False if `type` cannot hold the number.
bool write(std::byte* place, dtype type, exact number) {
  if (kind_of(type) == number_kind::real) {
    if (type == dtype::float16) store_bytes(place, narrow<float16>(round_to_odd(number)));
    if (type == dtype::bfloat16) store_bytes(place, narrow<bfloat16>(round_to_odd(number)));
    if (type == dtype::float32) store_bytes(place, static_cast<float>(number));
    if (type == dtype::float64) store_bytes(place, static_cast<double>(number));
    return std::isfinite(read(place, type)) == std::isfinite(number);
  }
  if (!(number >= -0x1p63L && number < 0x1p64L)) return false;
  const auto bits = number < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(number))
                               : static_cast<std::uint64_t>(number);
  with_unsigned(size_of(type),
                [&]<class Bits>(Bits) { store_bytes(place, static_cast<Bits>(bits)); });
  return read(place, type) == number;
}

/// With just the digits that tell it from every other number of its type.
std::string shortest_text(exact number, dtype type) {
  const auto text_of = [](auto typed) {
    std::array<char, 32> text{};
    return std::string{text.data(),
                       std::to_chars(text.data(), text.data() + text.size(), typed).ptr};
  };
  if (kind_of(type) != number_kind::real) return text_of(number);
  return type == dtype::float64 ? text_of(static_cast<double>(number))
                                : text_of(static_cast<float>(number));
}

}  // namespace

scalar convert_number(const checker& check, const void* value, dtype from, dtype to) {
  const auto* const source = static_cast<const std::byte*>(value);
  const exact real = read(source, part_of(from));
  const exact imag = is_complex(from) ? read(source + size_of(from) / 2, part_of(from)) : 0;

  scalar result{};
  if (write(result.data(), part_of(to), real) &&
      (is_complex(to) ? write(&result[size_of(to) / 2], part_of(to), imag) : imag == 0)) {
    return result;
  }
  const auto show = [&](exact part) { return shortest_text(part, part_of(from)); };
  const std::string shown =
      is_complex(from) ? message("(", show(real), ",", show(imag), ")") : show(real);
  check.refuse("value is ", shown, ", which type ", name_of(to), " cannot hold");
}

}  // namespace stridewise::detail
