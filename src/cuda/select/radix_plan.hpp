#pragma once

#include "cuda/kernel_loader.hpp"
#include "cuda/select/candidates.hpp"
#include "cuda/select/tuning.hpp"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail::cuda {

/// A place of the sorted lane that is wanted, and what is known of its key so far.
template <class Code>
struct target {
  Code low;  ///< The key's code is from `low` to `high`.
  Code high;
  Code next;      ///< The code at the next place, once the search has ended.
  index_t count;  ///< Of the codes in that range.
  index_t rank;   ///< Of the key among those.
  double weight;  ///< Of the next place. Its code is wanted if this is above 0.
  bool is_open;
};

/// What a pass has seen. Least codes are inverted, so that everything starts from 0 and grows.
template <class Code>
struct observations {
  struct extremes {
    Code inverted_lowest;  ///< Of the codes in a target's range.
    Code highest;
    Code inverted_above;  ///< Of those after it.
  };

  extremes of[most_targets];
  unsigned long long nans;
};

/// How the blocks that share a lane hand on their work. It starts as zeros.
template <class Code>
struct shared_lane {
  unsigned long long bins[histogram_bins];
  observations<Code> seen;
  target<Code> targets[most_targets];
  std::uint32_t finished_blocks;
};

/// What a block keeps between the launches for a shared lane. It starts as zeros.
struct chunk_state {
  std::uint64_t lowest;  ///< Of its codes.
  std::uint64_t highest;
  bool is_listed;
  std::uint32_t list_size;
  std::uint32_t before_range;  ///< How many codes come before the one target's range,
  std::uint32_t in_range;      ///< and how many lie in it.
};

/// Whether a block has a lane to itself, and if so, how large it is.
enum class radix_layout : std::uint8_t { small_blocks, large_blocks, shared_lanes };

constexpr int threads_of(radix_layout layout) {
  return layout == radix_layout::large_blocks ? max_block_threads : select_threads;
}

/// How many tiles of codes a large block can keep. Its other shared memory is little more than one.
inline int most_cached_tiles(const kernel_loader& loader) {
  return std::max((loader.shared_limit - large_tile_bytes * 5 / 4) / large_tile_bytes, 0);
}

/// How a radix select cuts its lanes into chunks, each for one block, and where its scratch lies.
struct radix_plan {
  struct request {
    int targets;
    bool may_share;
    bool may_list;
  };

  radix_plan(const candidates& from, request wanted, const kernel_loader& loader, address scratch);

  radix_layout layout;
  int targets;
  int bin_bits;     ///< Of each target's part of the histogram.
  int most_passes;  ///< So many resolve any keys.
  int chunks = 1;   ///< In a lane.
  index_t chunk_length;
  index_t blocks;
  int cached_tiles = 0;   ///< So many of a lane stay in shared memory between passes.
  int list_capacity = 0;  ///< In codes, for each chunk.
  std::byte* shared_lanes = nullptr;
  chunk_state* chunk_states = nullptr;
  std::byte* lists = nullptr;
  index_t cleared_bytes = 0;
  index_t scratch_bytes = 0;
};

}  // namespace stridewise::detail::cuda
