#include "run_merge/host_order.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail {

host_order::host_order(dtype type, const sort_options& options, bool stable)
    : first_(packing_of(type, options, 0)), second_(packing_of(type, options, 1)) {
  if (!stable && first_.choice == pack_step::only) first_.order = first_.order.without_ties();
}

int host_order::width() const {
  const int part =
      std::min(std::popcount(first_.order.mask), 8 * static_cast<int>(first_.code_size));
  return first_.choice == pack_step::only ? part : 2 * part;
}

}  // namespace stridewise::detail
