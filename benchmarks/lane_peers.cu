#include "layout_peers.hpp"

#include <cuda_bf16.h>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

namespace benchmarks {

std::function<void()> prepare_sort_peer(sw::queue& q, const std::string& call,
                                        const sw::any_view& from, const sw::any_view& offsets,
                                        const sw::any_view& to) {
  const int* begins = offsets.typed<int>().data();
  const auto size = static_cast<int>(from.size());
  const auto count = static_cast<int>(offsets.size() - 1);
  cudaStream_t stream = sw::cuda::native(q);
  const bool radix = call == "CUB segmented radix sort";
  if (!radix && call != "CUB segmented sort") throw sw::error("there is no call " + call);

  const auto prepare = [&]<class Key>(Key) {
    const auto* in = static_cast<const Key*>(from.data());
    auto* out = static_cast<Key*>(to.data());
    return with_scratch(q, [=](void* room, std::size_t& bytes) {
      return radix ? cub::DeviceSegmentedRadixSort::SortKeys(room, bytes, in, out, size, count,
                                                             begins, begins + 1, 0, 8 * sizeof(Key),
                                                             stream)
                   : cub::DeviceSegmentedSort::SortKeys(room, bytes, in, out, size, count, begins,
                                                        begins + 1, stream);
    });
  };
  if (from.dtype() == sw::dtype::float32) return prepare(float{});
  if (from.dtype() == sw::dtype::bfloat16) return prepare(__nv_bfloat16{});
  throw sw::error("CUB's segmented sorts are compiled here for float32 and bfloat16 only");
}

}  // namespace benchmarks
