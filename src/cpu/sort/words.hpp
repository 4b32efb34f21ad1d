#pragma once

#include <stridewise/config.hpp>

#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

// These work on one thread, on `std::uint32_t` or `std::uint64_t`, and overwrite all their arrays,
// which are equally long. Those of `sort_words` may be a caller's memory: if another thread writes
// to them meanwhile, the result is wrong, but no access strays.

/// `sorted` may be `words` or `spare`.
template <class Word>
void sort_words(Word* words, Word* spare, Word* sorted, index_t size);

template <class Word>
void sort_words(Word* words, Word* spare, index_t size) {
  sort_words(words, spare, words, size);
}

/// Finds the words that a sort would put at `places`, which ascend.
template <class Word>
void select_words(Word* words, Word* spare, index_t size, std::span<const index_t> places,
                  Word* found);

/// Buckets, each but the last of which ends with a word of `lasts`. Those ascend, and may repeat.
template <class Word>
struct grouping {
  std::span<Word> lasts;
  std::uint16_t* marks;  ///< Gets where each bucket begins and the last ends.
  const Word* upcoming;  ///< If set, as many words from here on are brought into the cache.
};

/// Sorts only as far as buckets.
template <class Word>
void group_words(Word* words, Word* grouped, index_t size, const grouping<Word>& buckets);

}  // namespace stridewise::detail::cpu
