#pragma once

#include "cuda/kernel_loader.hpp"
#include "cuda/sort/sample_sort/state.hpp"

namespace stridewise::detail::cuda {

using sort_kernel = sized_kernel<sort_round>;
using kernel_sizes = sized_kernels<sort_round>;

/// These are defined in several files, so that they compile side by side.
template <class Code>
kernel_sizes splitter_kernels();
template <class Code, bool Stable>
kernel_sizes partition_kernels();
template <class Code>
sort_kernel listing_kernel();
template <class Code, bool Stable>
kernel_sizes local_sort_kernels();

/// A stable sort of 32-bit codes whose block takes a whole multiprocessor. It is slower than the
/// others, but spares lanes that are a little too long for them a round of partitioning.
sort_kernel long_lane_kernel();

}  // namespace stridewise::detail::cuda
