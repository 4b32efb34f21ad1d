// The newest CUB's top-k of floats, with 32-bit indices.

// Without this, it refuses to compile for a list of GPUs that has one older than Hopper.
#define CUB_DISABLE_TOPK_UNSUPPORTED_ARCH_ASSERT

#include "cub.cuh"

#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>
#include <cub/version.cuh>
#include <cuda/iterator>

namespace benchmarks {
namespace {

namespace execution = cuda::execution;

template <int Length, int K>
struct bounds {
  static constexpr int length = Length;
  static constexpr int k = K;
};

/// CUB is fastest if it is compiled for a row's length and k, which are those of
/// suites/selection.py. Calls `f` with the bounds that match, and says whether any did.
template <class Function>
bool with_bounds(std::int64_t length, std::int64_t k, Function f) {
  const auto first_of = [&]<class... Bounds>(Bounds... each) {
    return ((Bounds::length == length && Bounds::k == k && (f(each), true)) || ...);
  };
  return first_of(bounds<64, 6>{}, bounds<256, 8>{}, bounds<1024, 32>{}, bounds<16384, 2048>{},
                  bounds<128256, 50>{}, bounds<131072, 50>{}, bounds<131072, 2048>{},
                  bounds<1048576, 100>{});
}

template <class T>
auto rows_of(const array& matrix) {
  return cuda::make_strided_iterator(cuda::make_counting_iterator(matrix.data<T>()),
                                     static_cast<int>(matrix.extents[1]));
}

template <class... Requirements>
auto environment(const context& on, Requirements... requirements) {
  return cuda::std::execution::env{cuda::stream_ref{stream_of(on)},
                                   execution::require(requirements...)};
}

template <class Environment>
failure of_each_row(const array& scratch, const array& keys, const array& values,
                    const array& indices, const Environment& settings) {
  const auto run = [&]<class Bounds>(Bounds) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceBatchedTopK::MaxPairs(
        scratch.memory, bytes, rows_of<const float>(keys), rows_of<float>(values),
        cuda::make_constant_iterator(cuda::make_counting_iterator(0)), rows_of<int>(indices),
        cuda::args::constant<Bounds::length>{}, cuda::args::constant<Bounds::k>{},
        cuda::args::immediate{static_cast<int>(keys.extents[0])}, settings));
  };
  return with_type<float>(keys, [&](float) {
    if (!with_bounds(keys.extents[1], values.extents[1], run)) {
      throw std::invalid_argument{"it is not compiled for this length and k"};
    }
  });
}

}  // namespace

extern "C" {

int cub_version() { return CUB_VERSION; }

int has_batched_top_k(int length, int k) {
  return with_bounds(length, k, [](auto /*bounds*/) {}) ? 1 : 0;
}

/// Sorted and repeatable. Of keys that tie it takes the first, but writes them in any order.
failure exact_batched_top_k(const context& on, const array& scratch, const array& keys,
                            const array& values, const array& indices) {
  return of_each_row(
      scratch, keys, values, indices,
      environment(on, execution::determinism::gpu_to_gpu,
                  execution::tie_break::prefer_smaller_index, execution::output_ordering::sorted));
}

failure batched_top_k(const context& on, const array& scratch, const array& keys,
                      const array& values, const array& indices) {
  return of_each_row(
      scratch, keys, values, indices,
      environment(on, execution::determinism::not_guaranteed, execution::tie_break::unspecified,
                  execution::output_ordering::unsorted));
}

/// Of one row, of any length. It has no exact form.
failure top_k(const context& on, const array& scratch, const array& keys, const array& values,
              const array& indices) {
  return with_type<float>(keys, [&](float) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceTopK::MaxPairs(scratch.memory, bytes, keys.data<const float>(),
                                    values.data<float>(), cuda::make_counting_iterator(0),
                                    indices.data<int>(), count_of(keys), count_of(values),
                                    environment(on, execution::determinism::not_guaranteed,
                                                execution::output_ordering::unsorted)));
  });
}

}  // extern "C"
}  // namespace benchmarks
