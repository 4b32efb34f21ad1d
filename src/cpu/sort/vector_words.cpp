// A quicksort in vectors that ends in a large network. Highway's own sort cannot stop at buckets,
// is slower on what fits the cache, and in version 1.0 makes a system call each time.

#include "cpu/simd.hpp"
#include "cpu/sort/words.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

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
  const auto bound = hn::Set(d, static_cast<Word>(cut + 1));
  // With the odd words first, the gap is whole vectors, so what a store spills harms nothing.
  const index_t odd = size % lanes;
  if constexpr (lanes > 8) {
    const auto exists = hn::FirstN(d, odd);
    const auto words = hn::MaskedLoad(exists, d, from);
    const auto is_low = hn::And(exists, hn::Lt(words, bound));
    const auto low_count = static_cast<index_t>(hn::CountTrue(d, is_low));
    back -= odd - low_count;
    hn::BlendedStore(hn::Compress(words, is_low), hn::FirstN(d, low_count), d, front);
    hn::BlendedStore(hn::Compress(words, hn::Not(is_low)), hn::FirstN(d, odd - low_count), d, back);
    front += low_count;
  } else {
    for (const Word word : std::span{from, from + odd}) {
      *front = back[-1] = word;
      front += word <= cut;
      back -= word > cut;
    }
  }
  from += odd;
#pragma GCC unroll 2
  for (const Word* const end = from + size / lanes * lanes; from < end; from += lanes) {
    const auto words = hn::LoadU(d, from);
    const auto is_low = hn::Lt(words, bound);
    const auto low_count = static_cast<index_t>(hn::CountTrue(d, is_low));
    if constexpr (sizeof(words) == 64) {
      // Each of these accesses spans two cache lines, and is slow if one is missing.
      prefetch_beside(from, 2 * tuning::partition_bytes_ahead);
      prefetch_beside(front, tuning::partition_bytes_ahead);
      prefetch_beside(back - lanes, -tuning::partition_bytes_ahead);
    }
    // Both ends get the very same vector, because the last two stores fall on one place.
    auto split = words;
    if constexpr (lanes > 8) {
      const auto high_last = hn::Reverse(d, hn::Compress(words, hn::Not(is_low)));
      split = hn::IfThenElse(hn::FirstN(d, low_count), hn::Compress(words, is_low), high_last);
    } else if constexpr (lanes > 1) {
      // Highway 1.0's `Compress` would copy a table like this one to the stack each time.
      constexpr hn::Repartition<std::uint32_t, decltype(d)> parts;
      std::array<std::uint8_t, 8> bits;
      hn::StoreMaskBits(d, is_low, bits.data());
      const auto shuffle = hn::SetTableIndices(parts, low_lanes_first<Word, lanes>[bits[0]].data());
      split = hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(parts, words), shuffle));
    }
    hn::StoreU(split, d, front);
    hn::StoreU(split, d, back - lanes);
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
  Word* sorted;  ///< May be one of those two.
  index_t size;
  Word low = 0;
  Word high = std::numeric_limits<Word>::max();

  /// Into the words up to `cut`, which is below `high`, and the rest.
  std::pair<part, part> split(Word cut) const {
    const index_t count = partition(words, spare, size, cut);
    return {{spare, words, sorted, count, low, cut},
            {spare + count, words + count, sorted + count, size - count, cut + 1, high}};
  }
};

/// Where to split a part: about at the `rank`th word of a sample. Absent if all its words are
/// equal. Each split narrows the bounds, so they come to an end even if another thread is changing
/// words.
template <class Word>
std::optional<Word> choose_cut(const part<Word>& own, index_t rank, int pivots_left) {
  const auto& [words, spare, sorted, size, low, high] = own;
  std::array<Word, tuning::pivot_samples> sample;
  for (index_t i = 0; i < std::ssize(sample); ++i) {
    // Steps of the golden ratio fall in with no period.
    const std::uint64_t fraction = (i + size) * 0x9e3779b97f4a7c15;
    sample[i] = words[static_cast<index_t>(static_cast<double>(fraction >> 12) * 0x1p-52 *
                                           static_cast<double>(size - 1))];
  }
  network<Word>::sort(sample.data(), sample.data(), std::ssize(sample));
  Word cut = sample[rank];
  if (low == high || (cut == sample.front() && all_equal(words, size))) return {};
  if (cut == sample.back() && cut > low) --cut;
  // After too many poor pivots, halving the range of values bounds the work.
  if (pivots_left <= 0) cut = std::midpoint(low, high);
  return std::clamp<Word>(cut, low, high - 1);
}

template <class Word>
void quicksort(part<Word> own, int pivots_left) {
  auto& [words, spare, sorted, size, low, high] = own;
  for (; size > network<Word>::capacity; --pivots_left) {
    const std::optional cut = choose_cut(own, tuning::pivot_samples / 2, pivots_left);
    if (!cut) {
      if (sorted != words) std::copy_n(words, size, sorted);
      return;
    }
    auto [shorter, longer] = own.split(*cut);
    if (shorter.size > longer.size) std::swap(shorter, longer);
    quicksort(shorter, pivots_left - 1);
    own = longer;
  }
  if (size > 0) network<Word>::sort(words, sorted, size);
}

/// A quicksort of only the parts that hold `places`. `begin` is where the part lies among all
/// words.
template <class Word>
void quickselect(const part<Word>& own, index_t begin, std::span<const index_t> places, Word* found,
                 int pivots_left) {
  if (places.empty()) return;
  constexpr index_t capacity = network<Word>::capacity;
  constexpr index_t for_each_place = capacity / tuning::network_vectors * tuning::selected_vectors;
  if (own.size <= std::min(capacity, for_each_place * std::ssize(places))) {
    network<Word>::sort(own.words, own.words, own.size);
    for (const index_t place : places) *found++ = own.words[place - begin];
    return;
  }
  // A cut a little nearer to the middle than the places are leaves them in the shorter part.
  constexpr index_t middle = tuning::pivot_samples / 2;
  const auto rank_of = [&](index_t place) { return (place - begin) * 2 * middle / own.size; };
  const index_t rank = std::clamp(middle, rank_of(places.front()) - 2, rank_of(places.back()) + 2);
  const std::optional cut = choose_cut(own, rank, pivots_left);
  if (!cut) {
    std::fill_n(found, places.size(), *own.words);
    return;
  }
  const auto [lower, upper] = own.split(*cut);
  const auto below = std::ranges::lower_bound(places, begin + lower.size) - places.begin();
  quickselect(lower, begin, places.first(below), found, pivots_left - 1);
  quickselect(upper, begin + lower.size, places.subspan(below), found + below, pivots_left - 1);
}

/// Partitions at the middle one of `lasts`, so a bucket that many of them lead to is reached soon.
/// `begin` is where the part lies among all the words.
template <class Word>
void group(const part<Word>& own, const grouping<Word>& buckets, index_t begin) {
  const auto& [words, spare, sorted, size, low, high] = own;
  const auto& [lasts, marks, upcoming] = buckets;
  if (size == 0 || lasts.empty()) {
    std::fill_n(marks, lasts.size() + 1, static_cast<std::uint16_t>(begin));
    if (sorted != words) std::copy_n(words, size, sorted);
    // A few lines after each bucket arrive while the next is partitioned.
    if (upcoming != nullptr) prefetch_bytes(upcoming, begin * sizeof(Word), size * sizeof(Word));
    return;
  }
  const std::size_t middle = lasts.size() / 2;
  const Word cut = lasts[middle];
  part<Word> lower = own;
  part<Word> upper = own;
  if (cut < low) {
    lower.size = 0;
  } else if (cut >= high) {
    upper.size = 0;
  } else {
    std::tie(lower, upper) = own.split(cut);
  }
  group(lower, {lasts.first(middle), marks, upcoming}, begin);
  group(upper, {lasts.subspan(middle + 1), marks + middle + 1, upcoming}, begin + lower.size);
}

int pivots_for(index_t size) {
  return 2 * static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size)));
}

template <class Word>
void sort_all(Word* words, Word* spare, Word* sorted, index_t size) {
  quicksort<Word>({words, spare, sorted, size}, pivots_for(size));
}

template <class Word>
void select_all(Word* words, Word* spare, index_t size, std::span<const index_t> places,
                Word* found) {
  quickselect<Word>({words, spare, words, size}, 0, places, found, pivots_for(size));
}

template <class Word>
void group_all(Word* words, Word* grouped, index_t size, const grouping<Word>& buckets) {
  group<Word>({words, grouped, grouped, size}, buckets, 0);
  buckets.marks[buckets.lasts.size() + 1] = static_cast<std::uint16_t>(size);
}

// Highway 1.0 cannot export templates.
constexpr auto& sort_32 = sort_all<std::uint32_t>;
constexpr auto& sort_64 = sort_all<std::uint64_t>;
constexpr auto& select_32 = select_all<std::uint32_t>;
constexpr auto& select_64 = select_all<std::uint64_t>;
constexpr auto& group_32 = group_all<std::uint32_t>;
constexpr auto& group_64 = group_all<std::uint64_t>;

}  // namespace
}  // namespace stridewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stridewise::detail::cpu {

HWY_EXPORT(sort_32);
HWY_EXPORT(sort_64);
HWY_EXPORT(select_32);
HWY_EXPORT(select_64);
HWY_EXPORT(group_32);
HWY_EXPORT(group_64);

template <class Word>
void sort_words(Word* words, Word* spare, Word* sorted, index_t size) {
  if constexpr (sizeof(Word) == 4) {
    HWY_DYNAMIC_DISPATCH(sort_32)(words, spare, sorted, size);
  } else {
    HWY_DYNAMIC_DISPATCH(sort_64)(words, spare, sorted, size);
  }
}

template <class Word>
void select_words(Word* words, Word* spare, index_t size, std::span<const index_t> places,
                  Word* found) {
  if constexpr (sizeof(Word) == 4) {
    HWY_DYNAMIC_DISPATCH(select_32)(words, spare, size, places, found);
  } else {
    HWY_DYNAMIC_DISPATCH(select_64)(words, spare, size, places, found);
  }
}

template <class Word>
void group_words(Word* words, Word* grouped, index_t size, const grouping<Word>& buckets) {
  if constexpr (sizeof(Word) == 4) {
    HWY_DYNAMIC_DISPATCH(group_32)(words, grouped, size, buckets);
  } else {
    HWY_DYNAMIC_DISPATCH(group_64)(words, grouped, size, buckets);
  }
}

template void sort_words(std::uint32_t*, std::uint32_t*, std::uint32_t*, index_t);
template void sort_words(std::uint64_t*, std::uint64_t*, std::uint64_t*, index_t);
template void select_words(std::uint32_t*, std::uint32_t*, index_t, std::span<const index_t>,
                           std::uint32_t*);
template void select_words(std::uint64_t*, std::uint64_t*, index_t, std::span<const index_t>,
                           std::uint64_t*);
template void group_words(std::uint32_t*, std::uint32_t*, index_t, const grouping<std::uint32_t>&);
template void group_words(std::uint64_t*, std::uint64_t*, index_t, const grouping<std::uint64_t>&);

}  // namespace stridewise::detail::cpu
#endif
