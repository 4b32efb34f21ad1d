// Work on more than 2^32 elements, made and checked on the device.

#include "support/on_device.hpp"

#include <cstdint>

extern const char* const huge_cl;

namespace {

constexpr index_t size = (index_t{1} << 32) + 1234567;
constexpr index_t inspectors = 1 << 20;

class huge : public on_device {
 protected:
  void SetUp() override {
    on_device::SetUp();
    if (!IsSkipped() && q().device().limits().max_allocation_bytes < 4 * size) {
      GTEST_SKIP() << "the device cannot allocate 17 GB at once";
    }
  }

  std::uint64_t sum_of(const sw::any_const_view& numbers) {
    sw::array<std::uint64_t> sum{q(), 1};
    sw::reduce(q(), numbers, sum, sw::op::sum);
    return download(sum).front();
  }
};
INSTANTIATE_TEST_SUITE_P(, huge, testing::Values("opencl:0"), device_label);

TEST_P(huge, keeps_ties_in_input_order) {
  const sw::opencl::program program{q(), huge_cl};
  sw::array<std::uint16_t> keys{q(), size};
  sw::array<std::uint8_t> eras{q(), size};
  sw::array<std::uint64_t, 2> findings{q(), {2, inspectors}};
  const auto inspect = [&] {
    sw::opencl::launch_folded(q(), program.kernel("inspect"), {inspectors}, keys, eras, findings);
    return std::pair{sum_of(findings.view().row(0)), sum_of(findings.view().row(1))};
  };

  sw::opencl::launch_folded(q(), program.kernel("generate"), {size}, keys, eras);
  const auto [checksum, descents] = inspect();
  EXPECT_GT(descents, size / 4) << "the input was not shuffled";
  sw::sort_by_key(q(), keys, eras);
  EXPECT_THAT(inspect(), testing::Pair(checksum, 0));
}

TEST_P(huge, selects_beyond_a_bin_of_2_to_the_32_keys) {
  sw::array<std::uint8_t> keys{q(), size};
  sw::fill(q(), keys, 7);
  sw::fill(q(), keys.view().slice(0, 0, 10), 9);
  sw::array<std::uint8_t> values{q(), 2};
  sw::quantile(q(), keys, {0.9999, 1.0}, values, {.method = sw::quantile_method::lower});
  EXPECT_THAT(download(values), testing::ElementsAre(7, 9));

  sw::array<std::int64_t> position{q(), 1};
  sw::kth_value(q(), keys, size - 20, values.view().slice(0, 1, 2), position);
  EXPECT_THAT(download(values), testing::Each(7));
  EXPECT_THAT(download(position), testing::ElementsAre(size - 10));
}

TEST_P(huge, fills_copies_reduces_and_scans) {
  sw::array<std::uint8_t> ones{q(), size};
  sw::array<std::uint8_t> counts{q(), size};
  sw::fill(q(), ones, 1);
  EXPECT_EQ(sum_of(ones), size);
  sw::scan(q(), ones, counts, sw::op::sum);
  sw::copy(q(), counts.view().reversed(0), ones);
  EXPECT_THAT(download(ones.view().slice(0, 0, 2)),
              testing::ElementsAre(size % 256, (size - 1) % 256));
  constexpr index_t rest = size % 256;
  EXPECT_EQ(sum_of(ones), size / 256 * (255 * 256 / 2) + rest * (rest + 1) / 2);
}

TEST_P(huge, compacts_counts_searches_and_takes_segments) {
  sw::array<std::uint8_t> keys{q(), size};
  sw::fill(q(), keys, 1);
  sw::fill(q(), keys.view().slice(0, size - 10, size), 2);

  sw::array<std::uint8_t> values{q(), 2};
  sw::array<std::int64_t> offsets{q(), 3};
  sw::array<std::int64_t> count{q(), 1};
  sw::run_lengths(q(), keys, values, offsets, count);
  EXPECT_THAT(download(offsets), testing::ElementsAre(0, size - 10, size));

  sw::array<std::int64_t> three{q(), 3};
  sw::bincount(q(), keys, three);
  EXPECT_THAT(download(three), testing::ElementsAre(0, size - 10, 10));

  sw::array<std::int64_t> two{q(), 2};
  sw::searchsorted(q(), keys, values, two);
  EXPECT_THAT(download(two), testing::ElementsAre(0, size - 10));

  sw::reduce(q(), keys, two, sw::op::sum, {.segments = offsets});
  EXPECT_THAT(download(two), testing::ElementsAre(size - 10, 20));
  sw::scan(q(), keys, keys, sw::op::sum, {.segments = offsets});
  EXPECT_THAT(download(keys.view().slice(0, size - 11, size - 8)),
              testing::ElementsAre((size - 10) % 256, 2, 4));
}

}  // namespace
