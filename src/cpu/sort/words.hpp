#pragma once

#include <stridewise/config.hpp>

#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

// Both work on one thread, on `std::uint32_t` or `std::uint64_t`, and overwrite both arrays, which
// are equally long.

template <class Word>
void sort_words(Word* words, Word* spare, index_t size);

/// Sorts only as far as buckets, each but the last of which ends with a word of `lasts`. Those
/// ascend, and may repeat. `marks` gets where each bucket begins and the last ends.
template <class Word>
void group_words(Word* words, Word* grouped, index_t size, std::span<Word> lasts,
                 std::uint16_t* marks);

}  // namespace stridewise::detail::cpu
