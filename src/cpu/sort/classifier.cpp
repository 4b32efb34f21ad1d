#include "cpu/sort/classifier.hpp"

#include "cpu/simd.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace stridewise::detail::cpu {
namespace {

/// Removes and returns the first of some sorted words, up to `last`.
template <class Word>
std::span<const Word> take_up_to(std::span<const Word>& words, Word last) {
  std::size_t count = 0;
  while (count < words.size() && words[count] <= last) ++count;
  const std::span<const Word> taken = words.first(count);
  words = words.subspan(count);
  return taken;
}

template <class Word>
Word last_of_cell(Word first, int shift) {
  return first + ((Word{1} << shift) - 1);
}

}  // namespace

template <class Word>
classifier<Word>::classifier(std::span<Word> quantiles) {
  constexpr Word greatest = std::numeric_limits<Word>::max();
  // Outliers would only stretch the cells.
  low_ = std::max<Word>(quantiles.front(), 1) - 1;
  high_ = std::min<Word>(quantiles.back(), greatest - 1) + 1;
  const auto span_bits = static_cast<int>(std::bit_width(high_ - low_));
  coarse_shift_ = std::max(span_bits - tuning::coarse_bits, 0);

  for (Word& quantile : quantiles) quantile -= low_;
  std::span<const Word> later = quantiles;
  index_t fine = 0;
  for (Word cell = 0; cell <= (high_ - low_) >> coarse_shift_; ++cell) {
    const Word start = cell << coarse_shift_;
    std::span<const Word> own = take_up_to(later, last_of_cell(start, coarse_shift_));
    const std::size_t wanted = std::bit_ceil(own.size() * tuning::cells_per_bucket);
    const int shift = std::max(coarse_shift_ - std::countr_zero(wanted), 0);
    coarse_[cell] = {static_cast<std::uint16_t>(fine - (start >> shift)),
                     static_cast<std::uint8_t>(shift)};
    for (Word part = 0; part < Word{1} << (coarse_shift_ - shift); ++part) {
      const Word first = start + (part << shift);
      const Word last = last_of_cell(first, shift);
      add_fine_cell(fine++, first, last, take_up_to(own, last));
    }
  }
  std::fill_n(last_.begin() + buckets_ - 1, buckets_, greatest);
}

template <class Word>
void classifier<Word>::add_fine_cell(index_t cell, Word first, Word last,
                                     std::span<const Word> quantiles) {
  // Moving a bucket's start to the cell's, or joining two buckets, is cheaper than a search.
  const bool crowded = quantiles.size() > 2;
  if (!quantiles.empty() && (!crowded || quantiles[0] == first)) begin_bucket(first);
  const index_t first_bucket = buckets_ - 1;
  first_bucket_[cell] = static_cast<std::uint16_t>(first_bucket);
  if (!crowded) return;

  for (std::size_t i = 0; i < quantiles.size(); ++i) {
    const bool repeats = i > 0 && quantiles[i] == quantiles[i - 1];
    if (!repeats) begin_bucket(quantiles[i]);
    if (repeats && quantiles[i] < high_ - low_) begin_bucket(quantiles[i] + 1);
  }
  const auto inside = std::count_if(last_.begin() + first_bucket, last_.begin() + buckets_ - 1,
                                    [&](Word end) { return end < last; });
  first_step_ = std::max(first_step_, std::bit_floor(static_cast<std::uint32_t>(inside)));
}

template <class Word>
void classifier<Word>::begin_bucket(Word offset) {
  const bool has_begun = offset == 0 || (buckets_ > 1 && last_[buckets_ - 2] == offset - 1);
  if (!has_begun) last_[buckets_++ - 1] = offset - 1;
}

template <class Word>
void classifier<Word>::classify(Word* codes, seat* seats, index_t size, seat* next_seats) const {
  // The arguments are copies that no store can change.
  const auto loops = [this](Word* offsets, seat* seats, index_t size, seat* next_seats,
                            std::uint32_t first_step) {
    const Word low = low_;
    const Word high = high_;
    const int coarse_shift = coarse_shift_;
    for (index_t i = 0; i < size; ++i) offsets[i] = std::min(std::max(offsets[i], low), high) - low;
    const auto look_up = [&](Word offset) -> std::uint32_t {
      const coarse_cell& cell = coarse_[offset >> coarse_shift];
      return first_bucket_[static_cast<std::uint16_t>(cell.base + (offset >> cell.shift))];
    };
    if (first_step == 0) {
#pragma GCC unroll 4
      for (index_t i = 0; i < size; ++i) seats[i] = next_seats[look_up(offsets[i])]++;
      return;
    }
    for (index_t i = 0; i < size; ++i) seats[i] = look_up(offsets[i]);
    for (std::uint32_t step = first_step; step > 0; step /= 2) {
      const Word* const ahead = last_.data() + step - 1;
#pragma GCC unroll 4
      for (index_t i = 0; i < size; ++i)
        seats[i] += step & -std::uint32_t{offsets[i] > ahead[seats[i]]};
    }
    for (index_t i = 0; i < size; ++i) seats[i] = next_seats[seats[i]]++;
  };
  with_wide_vectors([&] { loops(codes, seats, size, next_seats, first_step_); });
}

template class classifier<std::uint32_t>;
template class classifier<std::uint64_t>;

}  // namespace stridewise::detail::cpu
