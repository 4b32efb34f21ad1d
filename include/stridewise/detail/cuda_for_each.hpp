#pragma once

#include <stridewise/config.hpp>
#include <stridewise/cuda.hpp>
#include <stridewise/detail/divisor.hpp>
#include <stridewise/detail/index_box.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace stridewise::detail::cuda {

#ifdef __CUDACC_EXTENDED_LAMBDA__
template <class Function>
inline constexpr bool device_only = __nv_is_extended_device_lambda_closure_type(Function);
#else
template <class Function>
inline constexpr bool device_only = false;
#endif

/// A box as one row-major sequence, so that no thread idles however short the last axis is.
template <int Rank>
struct flat_box {
  std::uint32_t size;
  divisor extents[Rank];
  index_t begin[Rank];

  /// Unless the box is `Shifted`, the compiler sees that indices have 32 bits, which makes the
  /// addresses that `f` forms from them cheaper.
  template <bool Shifted, class Function, int... Axes>
  __device__ void visit(std::uint32_t position, const Function& f,
                        std::integer_sequence<int, Axes...> /*axes*/) const {
    std::uint32_t offsets[Rank];
#pragma unroll
    for (int axis = Rank - 1; axis > 0; --axis) {
      const auto [outer, own] = extents[axis].divide_small(position);
      offsets[axis] = own;
      position = outer;
    }
    offsets[0] = position;
    f(((Shifted ? begin[Axes] : index_t{0}) + offsets[Axes])...);
  }
};

inline constexpr int box_threads = 256;
/// Starting a thread can cost more than a call, so with this many running, each takes more calls.
inline constexpr index_t threads_to_fill_a_gpu = 1 << 19;
inline constexpr index_t most_calls_per_thread = 4;

template <int Rank, bool Shifted, class Function>
__global__ void __launch_bounds__(box_threads)
    box_kernel(const flat_box<Rank> box, const Function f) {
#pragma unroll 1
  for (std::uint32_t position = blockIdx.x * box_threads + threadIdx.x; position < box.size;
       position += gridDim.x * box_threads) {
    box.template visit<Shifted>(position, f, std::make_integer_sequence<int, Rank>{});
  }
}

template <int Rank, class Function>
void visit_box(queue& q, const index_box& box, const Function& f) {
  const index_t size = box.size();
  flat_box<Rank> flat{};
  flat.size = static_cast<std::uint32_t>(size);
  bool shifted = false;
  for (int axis = 0; axis < Rank; ++axis) {
    flat.extents[axis] = divisor{box.extent(axis)};
    flat.begin[axis] = box.begin[axis];
    shifted = shifted || box.begin[axis] != 0;
  }
  const index_t calls = std::clamp<index_t>(size / threads_to_fill_a_gpu, 1, most_calls_per_thread);
  stridewise::cuda::launch(
      q, shifted ? box_kernel<Rank, true, Function> : box_kernel<Rank, false, Function>,
      nd_range::covering({(size - 1) / calls + 1}, {box_threads}), flat, f);
}

}  // namespace stridewise::detail::cuda
