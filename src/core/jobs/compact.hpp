#pragma once

#include "core/jobs/key_parts.hpp"
#include "core/jobs/single_lane.hpp"

#include <cstdint>

namespace stridewise::detail {

/// Stream compaction: picks some positions of a lane by their keys, and lists them in order. Any
/// output but the count may be absent. Each takes only as many entries as it is long.
struct compact_job {
  static constexpr bool takes_scratch = true;

  enum class rule : std::uint8_t {
    nonzero,     ///< The key does not tie with the one whose bits are all 0.
    starts_run,  ///< It is the first key, or does not tie with the one before.
  };

  single_lane keys;
  key_parts parts;
  rule picks = rule::nonzero;

  /// `to` receives the picked elements of `from`, which have 1, 2, 4, 8 or 16 bytes.
  single_lane from;
  single_lane to;
  /// The picked positions. For `starts_run`, the lane's length follows the last.
  single_lane positions;
  /// For every key, how many are picked up to and including it, less one.
  single_lane ranks;
  /// Receives the number picked, as an aligned `int64`.
  address count;
};

}  // namespace stridewise::detail
