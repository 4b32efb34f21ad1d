#pragma once

#include "cpu/sort/classifier.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/sort/column.hpp"
#include "cpu/sort/team.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cpu {

/// What a distribution overwrites, which is only the part that goes with its range of the lane.
struct spare_room {
  static constexpr index_t keys_per_mark = 16;

  records chunks;
  std::uint16_t* marks;
};

/// A range of records, spread stably over buckets of ascending keys.
///
/// Each chunk of the range is grouped by bucket on its own, within a thread's cache, so every key
/// is read from memory and classified once. A bucket then has a piece in each chunk.
class distribution {
 public:
  /// The range is longer than `tuning::longest_tagged`.
  template <class Key>
  distribution(const records& from, interval range, const coder<Key>& code, const spare_room& spare,
               team workers);

  index_t buckets() const { return buckets_; }

  /// Where a bucket belongs in the lane.
  interval place_of(index_t bucket) const { return {starts_[bucket], starts_[bucket + 1]}; }

  /// Joins the pieces of one column of a bucket.
  void collect(index_t bucket, column records::* which, std::byte* to, team workers) const;

 private:
  index_t chunk_begin(index_t chunk) const {
    return std::min(range_.begin + chunk * chunk_size_, range_.end);
  }

  /// Where in a chunk each bucket begins, and the last ends.
  std::uint16_t* marks_of(index_t chunk) const { return marks_ + chunk * (buckets_ + 1); }

  template <class Key>
  void group(index_t chunk, const records& from, const coder<Key>& code,
             const classifier<word_for<Key>>& table, seat* seats) const;

  interval range_;
  records chunks_;
  std::uint16_t* marks_;
  index_t chunk_count_;
  index_t chunk_size_;
  index_t buckets_;
  std::array<index_t, tuning::most_buckets + 1> starts_;
};

}  // namespace stridewise::detail::cpu
