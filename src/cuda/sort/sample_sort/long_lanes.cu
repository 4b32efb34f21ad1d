#include "cuda/sort/sample_sort/kernels.cuh"

namespace stridewise::detail::cuda {

sort_kernel long_lane_kernel() {
  using step = local_sort<std::uint32_t, true, 31>;
  return kernel_of<step, sort_round, 1>(step::capacity);
}

}  // namespace stridewise::detail::cuda
