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
namespace {

template <class Word>
void radix_sort(Word* words, Word* spare, index_t size) {
  if (size < tuning::fewest_radix_words) return std::sort(words, words + size);
  Word varying = 0;
  for (index_t i = 0; i < size; ++i) varying |= words[i] ^ words[0];

  Word* from = words;
  Word* to = spare;
  for (int shift = 0; shift < std::numeric_limits<Word>::digits; shift += 8) {
    if ((varying >> shift & 255) == 0) continue;
    std::array<index_t, 256> cursors{};
    for (const Word word : std::span(from, size)) ++cursors[word >> shift & 255];
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), index_t{0});
    for (const Word word : std::span(from, size)) to[cursors[word >> shift & 255]++] = word;
    std::swap(from, to);
  }
  if (from != words) std::copy_n(from, size, words);
}

}  // namespace

void sort_words(std::uint32_t* words, std::uint32_t* spare, index_t size) {
  radix_sort(words, spare, size);
}

void sort_words(std::uint64_t* words, std::uint64_t* spare, index_t size) {
  radix_sort(words, spare, size);
}

}  // namespace stridewise::detail::cpu
