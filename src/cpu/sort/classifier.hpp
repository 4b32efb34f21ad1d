#pragma once

#include "cpu/tuning.hpp"

#include <array>
#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

/// A bucket's number above 16 bits, and a rank within it below.
using seat = std::uint32_t;

/// A function from a record's number to its place, given its seat and where each bucket begins.
inline auto places_of(const seat* seats, const std::uint16_t* marks) {
  return [=](index_t i) -> index_t {
    return static_cast<std::uint16_t>(marks[seats[i] >> 16] + seats[i]);
  };
}

/// Maps codes, in their order, to buckets that begin near some quantiles, however skewed those are.
/// A code that several of them repeat gets a bucket to itself.
///
/// A table cuts their span into equal cells, and each of those into as many fine cells as
/// its keys deserve. For smooth keys the fine cell tells the bucket. Only where many buckets still
/// share one does a binary search follow.
template <class Word>
class classifier {
 public:
  /// There are at least 3 `quantiles`, which ascend and are overwritten. No bucket gets all of
  /// them, unless that bucket holds one code.
  explicit classifier(std::span<Word> quantiles);

  index_t buckets() const { return buckets_; }

  /// Gives each code the next seat in its bucket, from `next_seats`. Overwrites `codes`.
  void classify(Word* codes, seat* seats, index_t size, seat* next_seats) const;

 private:
  static constexpr index_t coarse_cells = index_t{1} << tuning::coarse_bits;
  static constexpr index_t most_fine_cells =
      coarse_cells + 2 * tuning::cells_per_bucket * tuning::most_buckets;

  /// An offset from `low_` lies in the fine cell `base + (offset >> shift)`, modulo 2^16.
  struct coarse_cell {
    std::uint16_t base;
    std::uint8_t shift;
  };
  static_assert(most_fine_cells <= 1 << 16);

  void add_fine_cell(index_t cell, Word first, Word last, std::span<const Word> quantiles);
  void begin_bucket(Word offset);

  Word low_;
  Word high_;
  int coarse_shift_;
  index_t buckets_ = 1;
  std::uint32_t first_step_ = 0;  ///< Of the binary search.
  std::array<coarse_cell, coarse_cells> coarse_;
  std::array<std::uint16_t, most_fine_cells> first_bucket_;
  /// The last offset in each bucket. The search may look as far again beyond them.
  std::array<Word, 2 * tuning::most_buckets> last_;
};

extern template class classifier<std::uint32_t>;
extern template class classifier<std::uint64_t>;

}  // namespace stridewise::detail::cpu
