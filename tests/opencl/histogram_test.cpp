// Histograms that are too large for a simulator.

#include "opencl/tuning.hpp"
#include "support/on_device.hpp"

#include <random>
#include <vector>

namespace {

SUITE_ON_OPENCL(opencl_histogram);

TEST_P(opencl_histogram, counts_each_window_of_the_bins_in_a_pass_of_its_own) {
  constexpr index_t bins = sw::detail::opencl::bin_window_bytes / index_t{sizeof(index_t)} + 1;
  std::mt19937_64 random(bins);
  std::vector<int> indices(bins);
  std::vector<index_t> expected(bins);
  for (int& index : indices) {
    index = static_cast<int>(random() % 8 == 0 ? bins - 1 : random() % bins);
    ++expected[index];
  }
  sw::array<index_t> counts{q(), bins};
  sw::bincount(q(), upload(indices), counts.view().reversed(0));
  EXPECT_TRUE(download(counts.view().reversed(0)) == expected);
}

}  // namespace
