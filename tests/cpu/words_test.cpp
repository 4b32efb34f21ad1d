// The SIMD sort, with each instruction set that the processor has.

#include "cpu/sort/words.hpp"

#include "support/keys.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <vector>

namespace {

namespace sw = stridewise;

template <class Word>
void check_sizes_and_patterns() {
  std::mt19937_64 random;
  for (sw::index_t size = 0, round = 0; size < 20000; size += 1 + size / 150, ++round) {
    // The last word of each is a guard.
    std::vector<Word> words(size + 1, 7);
    std::vector<Word> spare(size + 1, 7);
    fill_keys(sw::view{words.data(), size}, static_cast<pattern>(round % pattern_count), random);
    std::vector<Word> expected = words;
    std::sort(expected.begin(), expected.end() - 1);
    std::vector<Word> third(size + 1, 7);
    std::vector<Word>& sorted = *std::array{&words, &spare, &third}[random() % 3];
    sw::detail::cpu::sort_words(words.data(), spare.data(), sorted.data(), size);
    ASSERT_EQ(sorted, expected) << size << " words of " << sizeof(Word) << " bytes";
    ASSERT_EQ(words.back(), 7);
    ASSERT_EQ(spare.back(), 7);
  }
}

template <class Word>
void check_selections() {
  std::mt19937_64 random;
  for (sw::index_t size = 1, round = 0; size < 20000; size += 1 + size / 20, ++round) {
    std::vector<Word> words(size);
    std::vector<Word> spare(size);
    fill_keys(sw::view{words}, static_cast<pattern>(round % pattern_count), random);
    std::vector<Word> sorted = words;
    std::ranges::sort(sorted);
    std::vector<sw::index_t> places(1 << round % 6);
    for (sw::index_t& place : places) place = static_cast<sw::index_t>(random() % size);
    std::ranges::sort(places);
    std::vector<Word> found(places.size());
    sw::detail::cpu::select_words(words.data(), spare.data(), size, places, found.data());
    for (std::size_t i = 0; i < places.size(); ++i) {
      ASSERT_EQ(found[i], sorted[places[i]]) << size << " words of " << sizeof(Word) << " bytes";
    }
  }
}

TEST(cpu_words, every_instruction_set_sorts_and_selects) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check_sizes_and_patterns<std::uint32_t>();
    check_sizes_and_patterns<std::uint64_t>();
    check_selections<std::uint32_t>();
    check_selections<std::uint64_t>();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
