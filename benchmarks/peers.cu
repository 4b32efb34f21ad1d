#include "peers.hpp"

#include <stridewise/cuda.hpp>

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/sort.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>

namespace benchmarks {
namespace {

/// Hands Thrust parts of a block that already exists.
class arena {
 public:
  using value_type = char;

  explicit arena(sw::view<std::byte> block) : rest_(block) {}

  char* allocate(std::ptrdiff_t size) {
    char* part = reinterpret_cast<char*>(rest_.data());
    rest_ = rest_.slice(0, (size + 255) / 256 * 256, rest_.size());
    return part;
  }
  void deallocate(char* /*part*/, std::size_t /*size*/) {}

 private:
  sw::view<std::byte> rest_;
};

struct times {
  __host__ __device__ std::uint32_t operator()(std::uint32_t i) const { return i * factor; }
  std::uint32_t factor;
};

}  // namespace

std::string peer_version() {
  return std::to_string(CUB_MAJOR_VERSION) + '.' + std::to_string(CUB_MINOR_VERSION) + '.' +
         std::to_string(CUB_SUBMINOR_VERSION);
}

sw::index_t peer_scratch_bytes(const records& data) {
  return 2 * data.keys.size() * (data.keys.element_size() + 4) + (1 << 24);
}

records cub_sort(sw::queue& q, const records& data, const records& spare, int bits,
                 sw::view<std::byte> scratch) {
  int selector = 0;
  with_key_type(data.keys.dtype(), [&]<class Key>(Key) {
    cub::DoubleBuffer<Key> keys{static_cast<Key*>(data.keys.data()),
                                static_cast<Key*>(spare.keys.data())};
    cub::DoubleBuffer<std::uint32_t> values{data.values, spare.values};
    const auto size = static_cast<int>(data.keys.size());
    std::size_t bytes = scratch.size();
    cudaStream_t stream = sw::cuda::native(q);
    check(data.values == nullptr
              ? cub::DeviceRadixSort::SortKeys(scratch.data(), bytes, keys, size, 0, bits, stream)
              : cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, keys, values, size, 0, bits,
                                                stream));
    selector = keys.selector;
  });
  return selector == 0 ? data : spare;
}

void thrust_sort(sw::queue& q, sw::view<float> keys, sw::view<std::byte> scratch) {
  arena memory{scratch};
  const auto offsets = thrust::make_transform_iterator(
      thrust::counting_iterator<std::uint32_t>{0},
      times{static_cast<std::uint32_t>(keys.byte_stride(0) / sizeof(float))});
  const auto first = thrust::make_permutation_iterator(keys.data(), offsets);
  thrust::sort(thrust::cuda::par_nosync(memory).on(sw::cuda::native(q)), first,
               first + keys.size());
}

}  // namespace benchmarks
