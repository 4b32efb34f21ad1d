// For a build without Highway: a radix sort from the lowest byte up.

#include "cpu/sort/words.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

namespace stridewise::detail::cpu {

template <class Word>
void sort_words(Word* words, Word* spare, Word* sorted, index_t size) {
  if (size < tuning::fewest_radix_words) {
    // `std::sort` runs past the ends of words that change under it.
    std::array<Word, tuning::fewest_radix_words> own;
    std::sort(own.begin(), std::copy_n(words, size, own.begin()));
    std::copy_n(own.begin(), size, sorted);
    return;
  }
  Word varying = 0;
  for (index_t i = 0; i < size; ++i) varying |= words[i] ^ words[0];

  Word* from = words;
  Word* to = spare;
  for (int shift = 0; shift < std::numeric_limits<Word>::digits; shift += 8) {
    if ((varying >> shift & 255) == 0) continue;
    std::array<index_t, 256> cursors{};
    for (const Word word : std::span(from, size)) ++cursors[word >> shift & 255];
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), index_t{0});
    for (const Word word : std::span(from, size)) {
      // The counts are wrong if another thread has changed the words since.
      to[std::min(cursors[word >> shift & 255]++, size - 1)] = word;
    }
    std::swap(from, to);
  }
  if (from != sorted) std::copy_n(from, size, sorted);
}

template <class Word>
void select_words(Word* words, Word* spare, index_t size, std::span<const index_t> places,
                  Word* found) {
  sort_words(words, spare, size);
  for (const index_t place : places) *found++ = words[place];
}

template <class Word>
void group_words(Word* words, Word* grouped, index_t size, const grouping<Word>& buckets) {
  sort_words(words, grouped, grouped, size);
  std::uint16_t* mark = buckets.marks;
  *mark++ = 0;
  for (const Word last : buckets.lasts) {
    *mark++ = static_cast<std::uint16_t>(std::upper_bound(grouped, grouped + size, last) - grouped);
  }
  *mark = static_cast<std::uint16_t>(size);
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
