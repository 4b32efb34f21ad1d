#include "core/scalar.hpp"

#include "core/conversion.hpp"

#include <cmath>
#include <complex>
#include <limits>
#include <sstream>

namespace stridewise::detail {
namespace {

/// It holds every value of every type exactly.
using exact = long double;
static_assert(std::numeric_limits<exact>::digits >= 64);

bool has_sign(dtype type) {
  return kind_of(type) == number_kind::signed_ || kind_of(type) == number_kind::time;
}

dtype part_of(dtype type) {
  const bool complex = kind_of(type) == number_kind::complex;
  return complex ? find_dtype(number_kind::real, size_of(type) / 2) : type;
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

/// False if `type` cannot hold the number.
bool write(std::byte* place, dtype type, exact number) {
  if (kind_of(type) == number_kind::real) {
    const auto single = with_bits_of<std::uint32_t>(static_cast<float>(number));
    if (type == dtype::float16) store_bytes(place, narrow<float16>(single));
    if (type == dtype::bfloat16) store_bytes(place, narrow<bfloat16>(single));
    if (type == dtype::float32) store_bytes(place, single);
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

}  // namespace

scalar convert_number(const checker& check, const void* value, dtype from, dtype to) {
  const auto* const source = static_cast<const std::byte*>(value);
  const dtype read_as = part_of(from);
  const dtype written_as = part_of(to);
  const exact real = read(source, read_as);
  const exact imag = read_as == from ? 0 : read(source + size_of(read_as), read_as);

  scalar result{};
  if (write(result.data(), written_as, real) &&
      (written_as == to ? imag == 0 : write(&result[size_of(written_as)], written_as, imag))) {
    return result;
  }
  std::ostringstream shown;
  shown.precision(kind_of(read_as) == number_kind::real ? 9 : 20);
  read_as == from ? shown << real : shown << std::complex{real, imag};
  check.refuse("value is ", shown.str(), ", which type ", name_of(to), " cannot hold");
}

}  // namespace stridewise::detail
