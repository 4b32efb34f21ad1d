// Highway's vectorised quicksort.

#include "interface.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

namespace benchmarks {

extern "C" {

int highway_version() { return HWY_MAJOR * 10000 + HWY_MINOR * 100 + HWY_PATCH; }

/// Sorts each row of dense keys. Floats must be finite, as version 1.0 loses the others.
failure sort(const context& /*on*/, const array& keys) {
  return with_type<std::uint32_t, std::uint64_t, float, double>(keys, [&]<class Key>(Key) {
    const std::int64_t length = keys.extents[keys.rank - 1];
    for (std::int64_t begin = 0; begin < keys.size; begin += length) {
#if HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH < 5
      static const hwy::Sorter sorter;
      sorter(keys.data<Key>() + begin, length, hwy::SortAscending{});
#else
      hwy::VQSort(keys.data<Key>() + begin, length, hwy::SortAscending{});
#endif
    }
  });
}

}  // extern "C"
}  // namespace benchmarks
