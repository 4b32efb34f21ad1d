#pragma once

#include "cuda/sort/sample_sort/tuning.hpp"

#include <algorithm>
#include <cmath>

namespace stridewise::detail::cuda {

/// The sizes that the work is cut to.
struct block_limits {
  int tile_size = 0;
  int capacity = 0;     ///< The most records that a block can sort,
  int block_share = 0;  ///< the most that it is given by joining buckets,
  int part_size = 0;    ///< and how many it takes of a bucket beyond its capacity.
  int bucket_size = 0;  ///< The mean that the last round aims for.

  /// The longest segment for so many rounds.
  STRIDEWISE_HOST_DEVICE index_t reach_of(int rounds) const {
    auto reach = static_cast<index_t>(fullest_mean_bucket * static_cast<float>(capacity));
    for (int round = 0; round < rounds; ++round) reach *= max_buckets;
    return rounds == 0 ? capacity : reach;
  }

  STRIDEWISE_HOST_DEVICE int rounds_for(index_t size) const {
    int rounds = 0;
    while (rounds < max_rounds && reach_of(rounds) < size) ++rounds;
    return rounds;
  }
};

/// How a round means to cut a segment, before it has seen any key.
struct bucket_plan {
  int buckets = 1;
  int most_buckets = 1;  ///< It may take so many if that gives each code its own.
  int oversampling = 0;  ///< Samples for each bucket.
  float headroom = 1;    ///< How many times its share a bucket can hold without harm.

  STRIDEWISE_HOST_DEVICE int samples() const { return buckets * oversampling; }
  STRIDEWISE_HOST_DEVICE int last_sample_of(int bucket) const {
    return (bucket + 1) * oversampling - 1;
  }
};

/// The rounds that are left share the fan-out evenly.
STRIDEWISE_HOST_DEVICE inline bucket_plan plan_buckets(const block_limits& limits,
                                                       index_t segment_size, int rounds_left,
                                                       int most_samples) {
  const bool is_last = rounds_left == 1;
  const auto size = static_cast<float>(segment_size);
  const float most = fminf(is_last ? max_buckets : floorf(size / least_mean_segment), max_buckets);
  const float wanted = size / static_cast<float>(limits.bucket_size);
  const float root = is_last ? wanted : exp2f(log2f(wanted) / static_cast<float>(rounds_left));
  // The last step of a search among all the splitters costs the most, so if the next round can make
  // up for it, it is left out.
  const float cheap = rounds_left == 2 ? fmaxf(max_buckets / 2.0F, wanted / max_buckets) : root;
  const float buckets = fminf(ceilf(fminf(root, cheap)), most);
  if (segment_size <= limits.block_share || buckets < 2) return {};

  float headroom = static_cast<float>(limits.capacity) * buckets / size;
  for (int later = 1; later < rounds_left; ++later) headroom *= fullest_later_round * max_buckets;
  const float enough =
      fmaxf(fminf(oversampling_without_headroom / (headroom * headroom), most_oversampling),
            fmaxf(is_last ? least_oversampling : 2 * least_oversampling, least_samples / buckets));
  return {static_cast<int>(buckets), static_cast<int>(most),
          static_cast<int>(fminf(enough, static_cast<float>(most_samples) / buckets)), headroom};
}

}  // namespace stridewise::detail::cuda
