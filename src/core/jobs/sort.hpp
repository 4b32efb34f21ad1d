#pragma once

#include "core/jobs/segment_offsets.hpp"
#include "core/layout/lanes.hpp"
#include "core/numbers/key_order.hpp"

#include <cstdint>

namespace stridewise::detail {

/// Sorts each lane. An output may be the very same memory as its input.
struct sort_job {
  /// The scratch never shrinks when an output stops being dense. Nor does the most that any order
  /// and segments need when a lane grows, except past a power of two. `radix_sorter` relies on
  /// that.
  static constexpr bool takes_scratch = true;
  /// The most bytes that travel with a key. Core moves larger values through indices.
  static constexpr index_t max_payload = 8;

  lanes shape;
  index_t key_size = 0;
  key_order<std::uint64_t> order;
  /// If set, compare `order.canonical` and keep ties in input order; if not, compare
  /// `order.encode`.
  bool stable = false;
  operand keys_in;   ///< Aligned.
  operand keys_out;  ///< Aligned. Optional if there is a payload.
  words payload;     ///< Only in a stable job.
  /// The same as `payload_out`; or absent, and the payload is one word: the key's position.
  operand payload_in;
  operand payload_out;
  /// How many of each lane's first records are written: all, if there are segments or values.
  index_t kept = 0;
  /// If present there is one lane, which may be empty, and only its segments are sorted. After a
  /// bad offset none is, and that is a fault of `call`.
  segment_offsets segments;
  const char* call = nullptr;
};

/// What suits a back end's sort. Core stages longer lanes through scratch.
struct sort_limits {
  /// Of a view in which neighbouring lanes are closer than a lane's own elements.
  index_t longest_crossed_lane;
  /// Of a job that keeps only a part.
  index_t longest_cut_lane;
};

}  // namespace stridewise::detail
