#pragma once

#include <stridewise/config.hpp>

// The thresholds of the sort across processes. `./dev bench mpi` shows what a change does.

namespace stridewise::detail::mpi::tuning {

/// A round of the search for splitters finds as many bits as keep it within so many counts.
inline constexpr index_t counts_per_round = 1 << 13;
inline constexpr int widest_digit = 8;
inline constexpr int narrowest_digit = 4;

/// MPI 3 counts in `int`.
inline constexpr index_t longest_message = 1 << 30;

/// The most elements that a merge sorts at a time.
inline constexpr index_t longest_slab = 1 << 12;
/// More runs would each give a slab too few elements to repay the search for them.
inline constexpr index_t most_merged_runs = 32;

}  // namespace stridewise::detail::mpi::tuning
