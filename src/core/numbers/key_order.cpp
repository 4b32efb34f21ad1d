#include "core/numbers/key_order.hpp"

#include <algorithm>

namespace stridewise::detail {
namespace {

std::uint64_t low_bits(int count) { return count == 0 ? 0 : ~std::uint64_t{0} >> (64 - count); }

int mantissa_bits(dtype type) {
  if (type == dtype::bfloat16) return 7;
  if (type == dtype::float16) return 10;
  return type == dtype::float32 ? 23 : 52;
}

}  // namespace

key_order<std::uint64_t> make_key_order(dtype type, const sort_options& options) {
  const number_kind kind = kind_of(type);
  const int width = 8 * static_cast<int>(size_of(type));
  const std::uint64_t all = low_bits(width);
  const std::uint64_t sign = all ^ all >> 1;
  const bool descending = options.order == order::descending;
  const bool nans_last = options.nans == nan_position::last;
  const bool has_sign = kind != number_kind::unsigned_ && kind != number_kind::boolean;

  key_order<std::uint64_t> result;
  result.flip = (has_sign ? sign : 0) ^ (descending ? all : 0);
  result.shift = std::min(options.bits.begin, width - 1);
  result.mask = low_bits(std::min(options.bits.end, width) - options.bits.begin);
  result.highest = all;

  if (kind == number_kind::boolean) {
    if (descending) result.lowest = all - 1;
    if (!descending) result.highest = 1;
  } else if (kind == number_kind::time) {
    // The flips leave the one NaN first when ascending, and last when descending.
    if (nans_last != descending) result.rotation = nans_last ? all : 1;
  } else if (kind == number_kind::real) {
    // The flips leave this many NaNs at each end, and the two zeros in the middle.
    const std::uint64_t nans = low_bits(mantissa_bits(type));
    result.negative_flip = sign - 1;
    result.rotation = nans_last ? -nans : nans;
    if (nans_last) result.highest = all - 2 * nans + 1;
    if (!nans_last) result.lowest = 2 * nans - 1;
    result.zero = sign + result.rotation;
    result.twin_zero = result.zero - 1;
  }
  return result;
}

}  // namespace stridewise::detail
