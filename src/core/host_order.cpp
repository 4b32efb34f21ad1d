#include "core/host_order.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail {

pack_step packing_of(dtype type, const sort_options& options, std::size_t part) {
  const bool complex = kind_of(type) == number_kind::complex;
  const dtype real = complex ? find_dtype(number_kind::real, size_of(type) / 2) : type;
  const auto of_two = part == 0 ? pack_step::first_of_two : pack_step::second_of_two;
  return {.order = make_key_order(real, options),
          .code_size = size_of(real),
          .choice = complex ? of_two : pack_step::only,
          .nans_last = options.nans == nan_position::last,
          .word_size = 8};
}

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
