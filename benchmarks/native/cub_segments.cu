// CUB's sorts of segments.

#include "cub.cuh"

#include <cuda_bf16.h>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace benchmarks {

template <>
std::string name_of_type<__nv_bfloat16>() {
  return "bfloat16";
}

extern "C" {

/// It waits for the GPU to count the segments of each size.
failure segmented_sort(const context& on, const array& scratch, const array& keys,
                       const array& offsets, const array& sorted) {
  return with_type<float, __nv_bfloat16>(keys, [&]<class Key>(Key) {
    std::size_t bytes = scratch.size;
    const int* begins = offsets.data<int>();
    check(cub::DeviceSegmentedSort::SortKeys(
        scratch.memory, bytes, keys.data<const Key>(), sorted.data<Key>(), count_of(keys),
        count_of(offsets) - 1, begins, begins + 1, stream_of(on)));
  });
}

failure segmented_radix_sort(const context& on, const array& scratch, const array& keys,
                             const array& offsets, const array& sorted) {
  return with_type<float, __nv_bfloat16>(keys, [&]<class Key>(Key) {
    std::size_t bytes = scratch.size;
    const int* begins = offsets.data<int>();
    check(cub::DeviceSegmentedRadixSort::SortKeys(
        scratch.memory, bytes, keys.data<const Key>(), sorted.data<Key>(), count_of(keys),
        count_of(offsets) - 1, begins, begins + 1, 0, 8 * sizeof(Key), stream_of(on)));
  });
}

}  // extern "C"
}  // namespace benchmarks
