#pragma once

#include "cuda/sort/state.hpp"

#include <cstddef>
#include <cstdint>

// The arguments of the kernels that sort a single lane.

namespace stridewise::detail::cuda {

/// The keys or the payloads of a lane.
struct lane_column {
  std::byte* first = nullptr;
  index_t stride = 0;

  STRIDEWISE_HOST_DEVICE bool present() const { return first != nullptr; }

  /// Walks along the `word`th `T` of each element.
  template <class T>
  STRIDEWISE_HOST_DEVICE strided_ptr<T> walk(int word = 0) const {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(first));  // Or stores would hold up loads from shared memory.
#endif
    return {reinterpret_cast<T*>(first) + word, bytes{stride}};
  }
};

struct lane_records {
  lane_column keys;
  lane_column payload;  ///< If an input's is absent, the payload is the key's position.
};

/// A `sort_job` of one lane, in a quarter of the bytes.
struct lane_job {
  std::uint32_t size = 0;
  bool keys_are_codes = false;
  key_order<std::uint64_t> order;  ///< Its `canonical` is what is compared, stable or not.
  words payload;
  lane_records input;
  lane_records output;
};

struct counting_state {
  lane_job job;
  std::uint32_t* ends = nullptr;  ///< For each code, how many keys are no greater.
};

/// What one read of all the keys finds out.
struct key_histogram {
  per_bucket<std::uint32_t> counts[sizeof(std::uint64_t)];  ///< For each digit.
  std::uint32_t tiles_claimed[sizeof(std::uint64_t)];
  std::uint32_t has_descent;      ///< Whether some key is greater than the next,
  std::uint32_t has_non_descent;  ///< and whether some key is not.
};

struct digit_state {
  lane_job job;
  lane_records spare;
  lane_records home;  ///< The output, where that is dense.
  std::uint32_t tile_size = 0;
  key_histogram* histogram = nullptr;
  per_bucket<std::uint32_t>* tile_counts = nullptr;
  const method_choice* choice =
      nullptr;  ///< If present, it takes only what the long sort has declined.
};

}  // namespace stridewise::detail::cuda
