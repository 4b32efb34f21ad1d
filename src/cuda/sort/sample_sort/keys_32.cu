#include "cuda/sort/sample_sort/kernels.cuh"

namespace stridewise::detail::cuda {

template <>
kernel_sizes partition_kernels<std::uint32_t, false>() {
  return partitions_of<std::uint32_t, false, 4, 8, 16, 32>();
}

template <>
kernel_sizes local_sort_kernels<std::uint32_t, false>() {
  return local_sorts_of<std::uint32_t, false, 5, 9, 17, 31>();
}

}  // namespace stridewise::detail::cuda
