// A quicksort in vectors that ends in a large network. Highway's own sort is slower at every size,
// and in version 1.0 makes a system call each time.

#include "cpu/sort/words.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

// Vectors of no fixed size cannot be held in arrays. The rest would add only build time.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_AVX3_DL)
#define HWY_TARGET_INCLUDE "cpu/sort/vector_words.cpp"
#include <hwy/foreach_target.h>
// Highway wants this order.
#include "cpu/sort/network.hpp"

HWY_BEFORE_NAMESPACE();
namespace stridewise::detail::cpu::HWY_NAMESPACE {
namespace {

/// For each mask, the shuffle of 32-bit parts that puts its lanes before the others.
template <class Word, int Lanes>
alignas(64) constexpr auto low_lanes_first = [] {
  constexpr int parts = sizeof(Word) / 4;
  std::array<std::array<std::int32_t, Lanes * parts>, 1 << Lanes> shuffles{};
  for (unsigned mask = 0; mask < shuffles.size(); ++mask) {
    int low = 0;
    int high = std::popcount(mask) * parts;
    for (int part = 0; part < Lanes * parts; ++part) {
      shuffles[mask][(mask >> part / parts & 1) != 0 ? low++ : high++] = part;
    }
  }
  return shuffles;
}();

/// Copies words, with those up to `cut` at the front. Returns how many those are.
template <class Word>
index_t partition(const Word* from, Word* to, index_t size, Word cut) {
  constexpr hn::ScalableTag<Word> d;
  constexpr index_t lanes = hn::MaxLanes(d);
  Word* front = to;
  Word* back = to + size;
  // With these first, the gap is whole vectors, so what a store spills harms nothing.
  for (const Word* const end = from + size % lanes; from < end; ++from) {
    const Word word = *from;
    *front = back[-1] = word;
    front += word <= cut;
    back -= word > cut;
  }
  const auto bound = hn::Set(d, static_cast<Word>(cut + 1));
#pragma GCC unroll 2
  for (const Word* const end = from + size / lanes * lanes; from < end; from += lanes) {
    const auto words = hn::LoadU(d, from);
    const auto is_low = hn::Lt(words, bound);
    const auto low_count = static_cast<index_t>(hn::CountTrue(d, is_low));
    if constexpr (lanes == 1 || lanes * sizeof(Word) > 32) {
      hn::StoreU(hn::Compress(words, is_low), d, front);
      hn::StoreU(hn::Reverse(d, hn::Compress(words, hn::Not(is_low))), d, back - lanes);
    } else {
      // Highway 1.0's `Compress` would copy a table like this one to the stack each time.
      constexpr hn::Repartition<std::uint32_t, decltype(d)> parts;
      std::array<std::uint8_t, 8> bits;
      hn::StoreMaskBits(d, is_low, bits.data());
      const auto shuffle = hn::SetTableIndices(parts, low_lanes_first<Word, lanes>[bits[0]].data());
      const auto split = hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(parts, words), shuffle));
      hn::StoreU(split, d, front);
      hn::StoreU(split, d, back - lanes);
    }
    front += low_count;
    back -= lanes - low_count;
  }
  return front - to;
}

template <class Word>
bool all_equal(const Word* words, index_t size) {
  return std::equal(words + 1, words + size, words);
}

/// Words that lie from `low` to `high`.
template <class Word>
struct part {
  Word* words;
  Word* spare;
  Word* sorted;  ///< One of those two.
  index_t size;
  Word low;
  Word high;
};

template <class Word>
void quicksort(part<Word> own, int pivots_left) {
  auto& [words, spare, sorted, size, low, high] = own;
  for (; size > network<Word>::capacity; --pivots_left) {
    std::array<Word, tuning::pivot_samples> sample;
    for (index_t i = 0; i < std::ssize(sample); ++i) {
      // Steps of the golden ratio fall in with no period.
      const std::uint64_t fraction = (i + size) * 0x9e3779b97f4a7c15;
      sample[i] = words[static_cast<index_t>(static_cast<double>(fraction >> 12) * 0x1p-52 *
                                             static_cast<double>(size - 1))];
    }
    network<Word>::sort(sample.data(), sample.data(), std::ssize(sample));
    Word cut = sample[sample.size() / 2];
    if (cut == sample.front() && all_equal(words, size)) {
      if (sorted != words) std::copy_n(words, size, sorted);
      return;
    }
    if (cut == sample.back() && cut > low) --cut;
    // After too many poor pivots, halving the range of values bounds the work.
    if (pivots_left <= 0) cut = std::midpoint(low, high);

    const index_t lower = partition(words, spare, size, cut);
    quicksort<Word>({spare, words, sorted, lower, low, cut}, pivots_left - 1);
    own = {spare + lower, words + lower, sorted + lower, size - lower, cut + 1, high};
  }
  if (size > 0) network<Word>::sort(words, sorted, size);
}

template <class Word>
void sort_any(Word* words, Word* spare, index_t size) {
  if (size <= network<Word>::capacity) return network<Word>::sort(words, words, size);
  quicksort<Word>({words, spare, words, size, 0, std::numeric_limits<Word>::max()},
                  2 * static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))));
}

void sort_32(std::uint32_t* words, std::uint32_t* spare, index_t size) {
  sort_any(words, spare, size);
}
void sort_64(std::uint64_t* words, std::uint64_t* spare, index_t size) {
  sort_any(words, spare, size);
}

}  // namespace
}  // namespace stridewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridewise::detail::cpu {

HWY_EXPORT(sort_32);
HWY_EXPORT(sort_64);

void sort_words(std::uint32_t* words, std::uint32_t* spare, index_t size) {
  HWY_DYNAMIC_DISPATCH(sort_32)(words, spare, size);
}

void sort_words(std::uint64_t* words, std::uint64_t* spare, index_t size) {
  HWY_DYNAMIC_DISPATCH(sort_64)(words, spare, size);
}

}  // namespace stridewise::detail::cpu
#endif
