// Positions and counts above 2^32. Where it is enough, the input is one element that repeats.

#include "support/on_device.hpp"

#include <cstdint>

namespace {

using sw::op;
using testing::ElementsAre;

constexpr index_t size = (index_t{1} << 32) + 1234567;

class past_32_bits : public on_device {
 protected:
  void SetUp() override {
    on_device::SetUp();
    if (IsSkipped()) return;
    one_ = upload<std::uint8_t>({1});
    count_ = sw::array<index_t>{q(), 1};
  }

  sw::view<const std::uint8_t> ones() const { return one_.view().broadcast({size}); }
  sw::view<index_t> count() { return count_.view(); }

  bool has_room(index_t bytes) {
    const sw::device_limits limits = q().device().limits();
    return q().device().kind() != sw::device_kind::cpu && limits.max_allocation_bytes >= bytes &&
           limits.memory_bytes >= 2 * bytes;
  }

 private:
  sw::array<std::uint8_t> one_;
  sw::array<index_t> count_;
};
INSTANTIATE_TEST_SUITE_P(, past_32_bits, every_device(), device_label);

TEST_P(past_32_bits, searchsorted) {
  const auto values = upload<std::uint8_t>({0, 1, 2});
  sw::array<index_t> found{q(), 3};
  sw::searchsorted(q(), ones(), values, found);
  EXPECT_THAT(download(found), ElementsAre(0, 0, size));
  sw::searchsorted(q(), ones(), values, found, {sw::side::right});
  EXPECT_THAT(download(found), ElementsAre(0, size, size));
}

TEST_P(past_32_bits, flatnonzero_and_run_lengths) {
  sw::array<index_t> positions{q(), 2};
  sw::flatnonzero(q(), ones(), positions, count());
  EXPECT_THAT(download(positions), ElementsAre(0, 1));
  EXPECT_THAT(download(count()), ElementsAre(size));
  sw::array<std::uint8_t> value{q(), 1};
  sw::run_lengths(q(), ones(), value, positions, count());
  EXPECT_THAT(download(positions), ElementsAre(0, size));
  EXPECT_THAT(download(count()), ElementsAre(1));
}

TEST_P(past_32_bits, bincount) {
  sw::array<index_t> counts{q(), 3};
  sw::bincount(q(), ones(), counts);
  EXPECT_THAT(download(counts), ElementsAre(0, size, 0));
}

TEST_P(past_32_bits, reduce_with_segments) {
  const auto segments = upload<index_t>({0, 5, size - 10, size - 10, size - 1});
  sw::array<index_t> sums{q(), 4};
  sw::reduce(q(), ones(), sums, op::sum, {.segments = segments});
  EXPECT_THAT(download(sums), ElementsAre(5, size - 15, 0, 9));
}

TEST_P(past_32_bits, narrow_outputs_are_refused) {
  sw::array<std::uint32_t> narrow{q(), 2};
  const auto first = ones().slice(0, 0, 2);
  const auto refused = refuses("uint32 but may have to hold 42962018");
  EXPECT_THAT([&] { sw::searchsorted(q(), ones(), first, narrow); }, refused);
  EXPECT_THAT([&] { sw::flatnonzero(q(), ones(), narrow, count()); }, refused);
  EXPECT_THAT([&] { sw::bincount(q(), ones(), narrow); }, refused);
}

TEST_P(past_32_bits, calls_on_a_lane_that_takes_memory) {
  if (!has_room(4 * size)) GTEST_SKIP() << "it needs a GPU with 35 GB";
  sw::array<std::uint8_t> lane{q(), size};
  sw::array<std::uint8_t> other{q(), size};
  const auto values = upload<std::uint8_t>({7, 8, 9});
  const auto indices = upload<index_t>({3, index_t{1} << 32, -2});
  sw::fill(q(), lane, 0);
  sw::scatter(q(), values, indices, lane);
  sw::scatter(q(), values, indices, lane, op::sum);
  sw::array<std::uint8_t> few{q(), 3};
  sw::take(q(), lane, indices, few);
  EXPECT_THAT(download(few), ElementsAre(14, 16, 18));
  sw::array<index_t> positions{q(), 3};
  sw::flatnonzero(q(), lane, positions, count());
  EXPECT_THAT(download(positions), ElementsAre(3, index_t{1} << 32, size - 2));

  sw::fill(q(), other, 5);
  sw::compress(q(), ones(), lane, other, count());
  sw::take(q(), other, indices, few);
  EXPECT_THAT(download(few), ElementsAre(14, 16, 18));

  const auto segments = upload<index_t>({0, size - 5, size});
  sw::scan(q(), lane, other, op::sum, {.segments = segments});
  EXPECT_THAT(download(other.view().slice(0, size - 6, size)), ElementsAre(30, 0, 0, 0, 18, 18));
}

TEST_P(past_32_bits, unique_and_reduce_by_key) {
  if (!has_room(7 * size)) GTEST_SKIP() << "it needs a GPU with 60 GB";
  sw::array<std::uint8_t> keys{q(), size};
  sw::fill(q(), keys, 4);
  sw::fill(q(), keys.view().slice(0, 10, 13), 9);
  sw::array<std::uint8_t> distinct{q(), 2};
  sw::array<index_t> counts{q(), 2};
  sw::unique(q(), keys, distinct, count(), {.counts = counts});
  EXPECT_THAT(download(distinct), ElementsAre(4, 9));
  EXPECT_THAT(download(counts), ElementsAre(size - 3, 3));
  sw::reduce_by_key(q(), keys, keys, distinct, counts, count(), op::sum);
  EXPECT_THAT(download(counts), ElementsAre(4 * (size - 3), 27));
}

}  // namespace
