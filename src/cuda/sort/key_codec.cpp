#include "cuda/sort/key_codec.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {

key_codec::key_codec(const sort_job& job)
    : order(job.stable ? job.order : job.order.without_ties()),
      key_size(static_cast<int>(job.key_size)),
      unused_bits(std::max(32 - 8 * key_size, 0)),
      keys_are_codes(job.order ==
                     make_key_order(find_dtype(number_kind::unsigned_, key_size), {})) {
  const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * key_size);
  for (auto* code : {&order.mask, &order.lowest, &order.highest, &order.zero, &order.twin_zero}) {
    *code &= all;
  }
  has_ties = order.shift > 0 || order.mask != all || order.lowest > 0 || order.highest != all ||
             order.zero != order.twin_zero;
  for (auto* bits : {&order.negative_flip, &order.flip, &order.rotation}) *bits <<= unused_bits;
  order.shift += unused_bits;
}

}  // namespace stridewise::detail::cuda
