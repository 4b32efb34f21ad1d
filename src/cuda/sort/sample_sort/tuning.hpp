#pragma once

#include "core/numbers/unsigned.hpp"

#include <algorithm>
#include <cstdint>

// The sizes and thresholds of the sample sort, measured on an H100 and an H200.

namespace stridewise::detail::cuda {

/// The most buckets that a round cuts a segment into.
inline constexpr int max_buckets = 256;
/// Enough for ten trillion keys.
inline constexpr int max_rounds = 4;

/// A segment takes so many rounds that its buckets fill no more than this much of a block, on
/// average.
inline constexpr float fullest_mean_bucket = 0.55F;
/// Nor should a round leave a segment that would fill more than this much.
inline constexpr float fullest_later_round = 0.75F;
/// Where the rounds allow it, so many buckets make a block's worth. Joined, they fill it well.
inline constexpr int buckets_per_block = 4;
/// However few the keys, a block is not given less.
inline constexpr int least_block_share = 512;
/// Before the last round buckets are at least so long on average, which bounds their number.
inline constexpr index_t least_mean_segment = 1 << 16;

/// Samples for each bucket: the more, the fuller the buckets are planned to be.
inline constexpr int least_oversampling = 8;
inline constexpr int most_oversampling = 32;
/// This is divided by the square of a bucket's headroom. Then about one in 10,000 is too long.
inline constexpr float oversampling_without_headroom = 76;
inline constexpr int least_samples = 128;
/// Equal spans serve if the sample shows none to hold more than this many times its share.
inline constexpr float even_enough = 1.6F;
/// With no more headroom than this, two neighbouring buckets seldom fit one block.
inline constexpr float headroom_for_joining = 2.1F;
/// If the spans' variance is then within this factor of what chance gives, each may fill so much of
/// a block.
inline constexpr float uniform_enough = 1.2F;
inline constexpr float uniform_fill = 0.86F;

/// A block that looks whether a lane is in order takes at least so many keys.
inline constexpr index_t keys_per_trend_block = 3968;

/// A part of a long bucket leaves room in its block to count the other parts' keys.
constexpr int part_size_for(int capacity) { return 1 << std::max(bits_for(capacity) - 2, 0); }

}  // namespace stridewise::detail::cuda
