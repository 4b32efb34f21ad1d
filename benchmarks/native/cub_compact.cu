// CUB's compactions. Counts and lengths are `int`.

#include "cub.cuh"

#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

namespace benchmarks {

extern "C" {

failure select_flagged(const context& on, const array& scratch, const array& mask,
                       const array& from, const array& to, const array& count) {
  return with_type<float>(from, [&]<class T>(T) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceSelect::Flagged(scratch.memory, bytes, from.data<const T>(),
                                     mask.data<const bool>(), to.data<T>(), count.data<int>(),
                                     count_of(from), stream_of(on)));
  });
}

failure run_length_encode(const context& on, const array& scratch, const array& keys,
                          const array& values, const array& lengths, const array& count) {
  return with_type<std::int32_t>(keys, [&]<class Key>(Key) {
    std::size_t bytes = scratch.size;
    check(cub::DeviceRunLengthEncode::Encode(scratch.memory, bytes, keys.data<const Key>(),
                                             values.data<Key>(), lengths.data<int>(),
                                             count.data<int>(), count_of(keys), stream_of(on)));
  });
}

}  // extern "C"
}  // namespace benchmarks
