// A poor classifier would still sort correctly, only slowly, so its buckets are examined here.

#include "cpu/sort/classifier.hpp"

#include "support/keys.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace {

namespace sw = stridewise;
namespace cpu = sw::detail::cpu;

template <class Word>
void check_buckets(pattern kind, sw::index_t buckets) {
  constexpr sw::index_t fair_share = cpu::tuning::samples_per_bucket;
  std::mt19937_64 random;
  std::vector<Word> sample(buckets * fair_share);
  fill_keys(sw::view{sample}, kind, random);
  std::ranges::sort(sample);
  std::vector<Word> quantiles;
  for (sw::index_t i = 1; i < buckets; ++i) quantiles.push_back(sample[i * fair_share]);
  const cpu::classifier<Word> table{quantiles};
  ASSERT_LE(table.buckets(), buckets);

  std::vector<Word> codes = sample;
  std::vector<cpu::seat> seats(sample.size());
  std::vector<cpu::seat> next_seats(table.buckets());
  for (cpu::seat bucket = 0; bucket < next_seats.size(); ++bucket)
    next_seats[bucket] = bucket << 16;
  table.classify(codes.data(), seats.data(), std::ssize(codes), next_seats.data());
  ASSERT_TRUE(std::ranges::is_sorted(seats));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const sw::index_t rank = seats[i] & 0xffff;
    if (sample[i] == sample[i - rank]) continue;
    ASSERT_LT(rank, std::min(6 * fair_share, std::ssize(sample) - 1)) << "at " << i;
  }
}

TEST(cpu_classifier, buckets_ascend_and_only_those_of_one_key_are_large) {
  for (int kind = 0; kind < pattern_count; ++kind) {
    for (const sw::index_t buckets : {sw::index_t{4}, sw::index_t{37}, cpu::tuning::most_buckets}) {
      SCOPED_TRACE(testing::Message() << "pattern " << kind << ", " << buckets << " buckets");
      check_buckets<std::uint32_t>(static_cast<pattern>(kind), buckets);
      check_buckets<std::uint64_t>(static_cast<pattern>(kind), buckets);
    }
  }
}

}  // namespace
