#pragma once

#include "core/jobs/quantile.hpp"
#include "core/jobs/select.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {

/// The keys that a job selects from, and their order. Keys of up to 32 bits share their kernels:
/// each is moved to the top of a word, and so is its code.
struct candidates {
  explicit candidates(const select_job& job)
      : candidates(job.shape, job.keys, job.key_size, job.order) {
    groups = job.groups;
    chosen_groups = job.k;
  }
  explicit candidates(const quantile_job& job)
      : candidates(job.shape, job.keys, job.rule.key_size, job.rule.order) {}

  template <class Code>
  STRIDEWISE_HOST_DEVICE Code code_of(Code key_at_top) const {
    // No selection has a bit range, and constants here spare two instructions.
    key_order<Code> whole = order.as<Code>();
    whole.shift = 0;
    whole.mask = ~Code{0};
    return whole.canonical(key_at_top);
  }

  lanes shape;
  operand keys;
  int key_size;
  int unused_bits;       ///< Below a key in its word.
  std::uint32_t to_top;  ///< 2 to that power.
  key_order<std::uint64_t> order;
  candidate_groups groups;
  index_t chosen_groups = 0;

 private:
  candidates(const lanes& all, const operand& part, index_t size, key_order<std::uint64_t> low)
      : shape(all),
        keys(part),
        key_size(static_cast<int>(size)),
        unused_bits(std::max(32 - 8 * key_size, 0)),
        to_top(1U << unused_bits),
        order(low) {
    for (auto* bits : {&order.negative_flip, &order.flip, &order.rotation, &order.lowest,
                       &order.highest, &order.zero, &order.twin_zero}) {
      *bits <<= unused_bits;
    }
  }
};

/// The argument of the kernels for a `select_job`.
struct select_arguments {
  explicit select_arguments(const select_job& job)
      : from(job),
        k(job.k),
        written(job.written),
        values(job.values),
        indices(job.indices),
        index_size(static_cast<int>(job.index_size)) {}

  candidates from;
  index_t k;
  selection written;
  operand values;
  operand indices;
  int index_size;
};

}  // namespace stridewise::detail::cuda
