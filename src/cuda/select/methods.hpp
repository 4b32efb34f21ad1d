#pragma once

#include "core/jobs/quantile.hpp"
#include "core/jobs/select.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/runner.hpp"

// The methods that select.cpp and quantile.cpp choose from. Each function loads one into the
// current context. Only the radix select takes scratch.

namespace stridewise::detail::cuda {

/// For k = 1.
loaded<select_job> load_arg_min(const kernel_loader& loader);

/// For the `most_few` first keys of up to `longest_tournament`, with `fewest_keys_per_round`.
loaded<select_job> load_tournament(const kernel_loader& loader);

/// For the `most_few` first keys of up to `longest_filtered_lane`.
loaded<select_job> load_threshold_filter(const kernel_loader& loader);

/// For any job, but `by_key` only from up to `longest_select_chunk` candidates.
loaded<select_job> load_radix_select(const kernel_loader& loader);

/// For lanes that are sorted.
loaded<quantile_job> load_sorted_quantiles(const kernel_loader& loader);

/// For lanes of up to `longest_network_lane` keys.
loaded<quantile_job> load_network_quantiles(const kernel_loader& loader);

/// For any lanes that are not sorted.
loaded<quantile_job> load_radix_quantiles(const kernel_loader& loader);

}  // namespace stridewise::detail::cuda
