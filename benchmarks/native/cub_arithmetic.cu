// CUB's reductions and scans.

#include "cub.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

namespace benchmarks {

extern "C" {

failure sum(const context& on, const array& scratch, const array& from, const array& to) {
  return with_type<float, std::int32_t, std::int64_t>(from, [&]<class T>(T) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceReduce::Sum(scratch.memory, bytes, from.data<const T>(), to.data<T>(),
                                 count_of(from), stream_of(on)));
  });
}

failure product(const context& on, const array& scratch, const array& from, const array& to) {
  return with_type<float>(from, [&]<class T>(T) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceReduce::Reduce(scratch.memory, bytes, from.data<const T>(), to.data<T>(),
                                    count_of(from), cuda::std::multiplies<T>{}, T{1},
                                    stream_of(on)));
  });
}

failure maximum(const context& on, const array& scratch, const array& from, const array& to) {
  return with_type<float, std::int32_t, std::int64_t>(from, [&]<class T>(T) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceReduce::Max(scratch.memory, bytes, from.data<const T>(), to.data<T>(),
                                 count_of(from), stream_of(on)));
  });
}

failure scan(const context& on, const array& scratch, const array& from, const array& to) {
  return with_type<float, std::int32_t, std::int64_t>(from, [&]<class T>(T) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceScan::InclusiveSum(scratch.memory, bytes, from.data<const T>(), to.data<T>(),
                                        count_of(from), stream_of(on)));
  });
}

}  // extern "C"
}  // namespace benchmarks
