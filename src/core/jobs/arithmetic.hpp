#pragma once

#include "core/layout/lanes.hpp"
#include "core/numbers/arithmetic.hpp"

namespace stridewise::detail {

/// Aligned elements, to be combined along each lane in an order that depends on no address.
struct arithmetic_job {
  lanes shape;
  arithmetic math;
  operand from;
  operand to;
};

}  // namespace stridewise::detail
