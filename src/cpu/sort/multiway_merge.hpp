#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/column.hpp"
#include "cpu/sort/workers.hpp"
#include "cpu/tuning.hpp"

#include <span>

namespace stridewise::detail::cpu {

/// Records in order, at their own positions of some columns.
struct sorted_run {
  records source;
  index_range range;
};

/// What a worker's buffer must hold: for each record of a piece, two items and a key or payload.
inline constexpr index_t merge_buffer_bytes = (2 * 16 + 8) * tuning::longest_merge_piece;
static_assert(merge_buffer_bytes <= worker_set::full_buffer_bytes);

/// Stably merges up to `tuning::most_runs` neighbouring runs in one pass over memory. `to` is none
/// of the sources, and a column of it whose elements have no size is left out. If another thread
/// writes to the keys meanwhile, the result is wrong, but no access strays.
template <class Key>
void merge_runs(std::span<const sorted_run> runs, const coder<Key>& code, const records& to,
                worker_set workers);

}  // namespace stridewise::detail::cpu
