// CUB's and Thrust's sorts of one array.

#include "cub.cuh"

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

  explicit arena(const array& block) : next_(block.data<char>()), end_(next_ + block.size) {}

  char* allocate(std::ptrdiff_t size) {
    size = (size + 255) / 256 * 256;
    if (size > end_ - next_) throw std::length_error{"Thrust needs more scratch"};
    next_ += size;
    return next_ - size;
  }
  void deallocate(char* /*part*/, std::size_t /*size*/) {}

 private:
  char* next_;
  char* end_;
};

struct times {
  __host__ __device__ std::uint32_t operator()(std::uint32_t i) const { return i * factor; }
  std::uint32_t factor;
};

template <class T>
cub::DoubleBuffer<T> rows_of(const array& both) {
  return {both.data<T>(), both.data<T>() + both.extents[1]};
}

}  // namespace

extern "C" {

int cub_version() { return CUB_VERSION; }

/// `keys` and `values` are double buffers of two rows, and `values` may be empty. The input is in
/// row 0. `result_row`, on the host, is set to the row that gets the result.
failure radix_sort(const context& on, const array& scratch, const array& keys, const array& values,
                   int bits, const array& result_row) {
  using namespace std;
  return with_type<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float,
                   double>(keys, [&]<class Key>(Key) {
    auto key_rows = rows_of<Key>(keys);
    auto value_rows = rows_of<uint32_t>(values);
    const int count = static_cast<int>(keys.extents[1]);
    size_t bytes = scratch.size;
    check(values.size == 0
              ? cub::DeviceRadixSort::SortKeys(scratch.memory, bytes, key_rows, count, 0, bits,
                                               stream_of(on))
              : cub::DeviceRadixSort::SortPairs(scratch.memory, bytes, key_rows, value_rows, count,
                                                0, bits, stream_of(on)));
    *result_row.data<int>() = key_rows.selector;
  });
}

failure thrust_sort(const context& on, const array& scratch, const array& keys) {
  return with_type<float>(keys, [&]<class Key>(Key) {
    arena memory{scratch};
    const auto offsets = thrust::make_transform_iterator(
        thrust::counting_iterator<std::uint32_t>{0},
        times{static_cast<std::uint32_t>(keys.byte_strides[0] / sizeof(Key))});
    const auto first = thrust::make_permutation_iterator(keys.data<Key>(), offsets);
    thrust::sort(thrust::cuda::par_nosync(memory).on(stream_of(on)), first, first + keys.size);
  });
}

}  // extern "C"
}  // namespace benchmarks
