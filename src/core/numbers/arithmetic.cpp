#include "core/numbers/arithmetic.hpp"

namespace stridewise::detail {
namespace {

dtype accumulator_for(dtype to, index_t narrowest) {
  if (to == dtype::boolean) return dtype::uint32;
  return size_of(to) < (is_integer(to) ? narrowest : 4) ? find_dtype(kind_of(to), 4) : to;
}

/// The greatest or least value of a `bool`, or of an integer of 8 or 16 bits.
std::int32_t limit_of(dtype type, bool greatest) {
  const int bits = type == dtype::boolean ? 1 : static_cast<int>(8 * size_of(type));
  const std::int32_t least = kind_of(type) == number_kind::signed_ ? -(1 << (bits - 1)) : 0;
  return greatest ? least + (1 << bits) - 1 : least;
}

}  // namespace

arithmetic make_arithmetic(op operation, dtype from, dtype to, index_t narrowest, bool nan_wins) {
  if (to == dtype::boolean && operation == op::sum) operation = op::max;
  arithmetic math{operation, from, accumulator_for(to, narrowest), to, {}};
  if (operation == op::sum || operation == op::product) return math;

  const bool least_wins = operation == op::min;
  math.order = make_key_order(math.accumulator,
                              {.order = least_wins ? order::descending : order::ascending,
                               .nans = nan_wins ? nan_position::last : nan_position::first});
  if (math.accumulator != to && kind_of(to) != number_kind::real) {
    math.least_code = math.order.as<std::uint32_t>().encode(limit_of(to, least_wins));
  }
  return math;
}

}  // namespace stridewise::detail
