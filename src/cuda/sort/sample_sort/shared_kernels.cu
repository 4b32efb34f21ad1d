#include "cuda/sort/sample_sort/choose_splitters.cuh"
#include "cuda/sort/sample_sort/kernels.hpp"
#include "cuda/sort/sample_sort/list_buckets.cuh"
#include "cuda/sort/step_kernel.cuh"

#include <utility>

namespace stridewise::detail::cuda {

template <class Code>
kernel_sizes splitter_kernels() {
  static_assert(sizeof(splitter_step<Code, 9>) <= 64 << 10);
  const auto sized = []<int... Items>(std::integer_sequence<int, Items...>) -> kernel_sizes {
    return {
        kernel_of<splitter_step<Code, Items>, sort_round, Items == 5 ? 3 : blocks_per_processor>(
            splitter_step<Code, Items>::most_samples)...};
  };
  return sized(std::integer_sequence<int, 5, 9, 17>{});
}

template <class Code>
sort_kernel listing_kernel() {
  return kernel_of<listing_step<Code>, sort_round, 3>();
}

template kernel_sizes splitter_kernels<std::uint32_t>();
template kernel_sizes splitter_kernels<std::uint64_t>();
template sort_kernel listing_kernel<std::uint32_t>();
template sort_kernel listing_kernel<std::uint64_t>();

}  // namespace stridewise::detail::cuda
