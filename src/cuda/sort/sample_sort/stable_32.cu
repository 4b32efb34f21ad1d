#include "cuda/sort/sample_sort/kernels.cuh"

namespace stridewise::detail::cuda {

template <>
kernel_sizes partition_kernels<std::uint32_t, true>() {
  return partitions_of<std::uint32_t, true, 4, 8, 16>();
}

template <>
kernel_sizes local_sort_kernels<std::uint32_t, true>() {
  return local_sorts_of<std::uint32_t, true, 5, 9, 17>();
}

}  // namespace stridewise::detail::cuda
