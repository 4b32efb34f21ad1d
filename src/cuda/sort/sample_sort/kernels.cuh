#pragma once

#include "cuda/sort/sample_sort/kernels.hpp"
#include "cuda/sort/sample_sort/local_sort.cuh"
#include "cuda/sort/sample_sort/partition.cuh"
#include "cuda/sort/step_kernel.cuh"

namespace stridewise::detail::cuda {

template <class Code, bool Stable, int... Items>
kernel_sizes partitions_of() {
  return {kernel_of<partition_step<Code, Stable, Items>, sort_round>(block_threads * Items)...};
}

template <class Code, bool Stable, int... Items>
kernel_sizes local_sorts_of() {
  // The manual promises these lengths without scratch, on GPUs with so much shared memory.
  static_assert(local_sort<Code, Stable, 9>::capacity == 4599 &&
                sizeof(local_sort<Code, Stable, 9>) <= 64 << 10);
  static_assert(local_sort<Code, Stable, 17>::capacity == 8687 &&
                sizeof(local_sort<Code, Stable, 17>) <= 99 << 10);
  return {kernel_of<local_sort<Code, Stable, Items>, sort_round>(
      local_sort<Code, Stable, Items>::capacity)...};
}

}  // namespace stridewise::detail::cuda
