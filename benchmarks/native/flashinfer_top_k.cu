// FlashInfer's top-k of each row of floats, with 32-bit indices.

#include "cub.cuh"

#include <flashinfer/math.cuh>  // topk.cuh needs it, and does not include it.
#include <flashinfer/topk.cuh>

namespace benchmarks {
namespace {

namespace sampling = flashinfer::sampling;

failure of_each_row(const context& on, const array& scratch, const array& keys, const array& values,
                    const array& indices, bool is_exact) {
  return with_type<float>(keys, [&](float) {
    check(sampling::TopKDispatch(
        keys.data<float>(), indices.data<int>(), values.data<float>(), keys.extents[0],
        values.extents[1], keys.extents[1], scratch.data<sampling::RadixRowState>(),
        /*sorted_output=*/is_exact, /*deterministic=*/is_exact,
        is_exact ? sampling::TopKTieBreak::Small : sampling::TopKTieBreak::None, stream_of(on)));
  });
}

}  // namespace

extern "C" {

const char* flashinfer_version() { return FLASHINFER_RELEASE; }

/// `scratch` must be zero before the first call, and each call leaves it fit for the next.
failure top_k(const context& on, const array& scratch, const array& keys, const array& values,
              const array& indices) {
  return of_each_row(on, scratch, keys, values, indices, false);
}

failure exact_top_k(const context& on, const array& scratch, const array& keys, const array& values,
                    const array& indices) {
  return of_each_row(on, scratch, keys, values, indices, true);
}

}  // extern "C"
}  // namespace benchmarks
