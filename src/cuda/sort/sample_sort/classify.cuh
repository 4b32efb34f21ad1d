#pragma once

#include "cuda/block/key_range.cuh"
#include "cuda/sort/sample_sort/state.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Finds the buckets of some codes by binary searches that run side by side.
template <class Code, int Count>
__device__ void search_splitters(const classifier<Code>& map, const Code (&codes)[Count],
                                 std::uint32_t (&buckets)[Count]) {
  using map_type = classifier<Code>;
  std::uint32_t offsets[Count]{};  // In bytes, which saves a shift at each step.
#pragma unroll
  for (int step = max_buckets / 2; step > 0; step /= 2) {
    if (step >= 4 && step >= map.buckets) continue;
    const Code* const splitters = map.splitters + map_type::place_of(step - 1);
    unrolled<Count>([&](int i) {
      if (*add_bytes(splitters, offsets[i]) < codes[i]) {
        offsets[i] += map_type::place_of(step) * sizeof(Code);
      }
    });
  }
  // Undoes `place_of`: the bucket is (32 * place + 31) / 33.
  unrolled<Count>([&](int i) {
    buckets[i] = (offsets[i] * 1986 + 1924 * std::uint32_t{sizeof(Code)}) /
                 std::uint32_t{2048 * sizeof(Code)};
  });
}

/// Calls `f(j, bucket)` for each of a thread's encoded keys. If they `may_tie`, that joins their
/// ties first, and the result is whether it changed any.
template <class Code, int Items, class Function>
__device__ bool classify(const classifier<Code>& map, const key_codec& codec, bool may_tie,
                         const Code (&keys)[Items], Function f) {
  Code changed = 0;
  constexpr int batch = 32 / sizeof(Code) < Items ? 32 / sizeof(Code) : Items;
  static_assert(Items % batch == 0);
  const auto in_batches = [&](auto find_buckets) {
    unrolled<Items / batch>([&](int number) {
      Code codes[batch];
      unrolled<batch>([&](int i) { codes[i] = keys[number * batch + i]; });
      if (may_tie) {
        unrolled<batch>([&](int i) {
          codes[i] = codec.join_ties(codes[i]);
          changed |= codes[i] ^ keys[number * batch + i];
        });
      }
      std::uint32_t buckets[batch];
      find_buckets(codes, buckets);
      unrolled<batch>([&](int i) { f(number * batch + i, buckets[i]); });
    });
  };
  if (map.scale == 0) {
    in_batches([&](auto& codes, auto& buckets) { search_splitters(map, codes, buckets); });
  } else {
    const bounds<Code> range{map.lowest, map.highest};
    const linear_steps<Code> spans{map.lowest, map.shift, map.scale};
    in_batches([&](auto& codes, auto& buckets) {
      unrolled<batch>([&](int i) { buckets[i] = spans.step(range.clamp(codes[i])); });
    });
  }
  return changed != 0;
}

}  // namespace stridewise::detail::cuda
