// The sample sort with a set number of rounds, so that few keys take the paths of many.

#include "opencl/sort/sample_sort.hpp"

#include "core/layout/lanes.hpp"
#include "opencl/backend.hpp"
#include "opencl/callers_opencl.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

namespace {

namespace driver = sw::detail::opencl;

class opencl_sample_sort : public on_device {
 protected:
  index_t group() { return std::min<index_t>(q().device().limits().max_group_size, 256); }
  index_t tile() { return 16 * group(); }

  template <class Key, class Function>
  std::vector<Key> keys_from(index_t count, Function key_for) {
    std::vector<Key> keys(count);
    for (Key& key : keys) key = static_cast<Key>(key_for(random_()));
    return keys;
  }

  template <class Key>
  testing::AssertionResult sorts(std::vector<Key> keys, int rounds) {
    const auto on_device = upload<Key>(keys);
    sw::detail::sort_job job;
    job.shape = {.length = std::ssize(keys)};
    job.key_size = sizeof(Key);
    job.order = sw::detail::make_key_order(sw::dtype_of_v<Key>, {});
    job.keys_in = job.keys_out = dense_operand(job.shape, start_of(on_device), sizeof(Key));
    job.kept = job.shape.length;
    run(job, rounds);
    std::ranges::sort(keys);
    if (download(on_device) == keys) return testing::AssertionSuccess();
    return testing::AssertionFailure() << keys.size() << " keys in " << rounds << " rounds";
  }

  /// Of the last sort.
  const std::vector<driver::segment>& long_buckets() const { return long_buckets_; }
  const std::vector<driver::segment>& last_round() const { return last_round_; }

 private:
  static std::vector<driver::segment> listed(const std::vector<std::uint8_t>& scratch,
                                             const driver::work_list& list) {
    driver::list_sizes sizes{};
    std::memcpy(&sizes, scratch.data() + list.sizes, sizeof(sizes));
    std::vector<driver::segment> segments(sizes.segments);
    std::ranges::copy_n(scratch.begin() + list.segments,
                        std::ssize(segments) * index_t{sizeof(driver::segment)},
                        reinterpret_cast<std::uint8_t*>(segments.data()));
    return segments;
  }

  static address start_of(const sw::any_const_view& view) {
    const auto [buffer, offset] = sw::opencl::native(view);
    return sw::detail::address_of(buffer, sw::memory_kind::opencl) + offset;
  }

  void run(const sw::detail::sort_job& job, int rounds) {
    cl_command_queue queue = sw::opencl::native(q());
    cl().clRetainCommandQueue(queue);
    driver::stream on{*driver::context_of("test", q()), owned<cl_command_queue>{queue}};
    sw::detail::scratch_layout measured;
    const driver::sample_sort unplaced{on, job, rounds, sw::detail::unplaced_scratch(), measured};
    // The kernels must empty whatever they count in.
    const auto scratch = upload<std::uint8_t>(std::vector<std::uint8_t>(measured.bytes(), 0xa5));
    sw::detail::scratch_layout parts;
    on.queue_together(
        [&] { driver::sample_sort{on, job, rounds, start_of(scratch), parts}.run(on); });
    q().wait();
    const std::vector<std::uint8_t> left = download(scratch);
    long_buckets_ = listed(left, unplaced.long_buckets());
    last_round_ = listed(left, unplaced.work_of(rounds - 1));
  }

  std::mt19937_64 random_{1};
  std::vector<driver::segment> long_buckets_;
  std::vector<driver::segment> last_round_;
};
INSTANTIATE_TEST_SUITE_P(, opencl_sample_sort, testing::Values("opencl:0"), device_label);

std::uint64_t uniform(std::uint64_t random) { return random; }

TEST_P(opencl_sample_sort, takes_any_number_of_rounds) {
  for (int rounds = 1; rounds <= driver::sample_sort::most_rounds; ++rounds) {
    EXPECT_TRUE(sorts(keys_from<std::int32_t>(2 * tile() + 5, uniform), rounds));
  }
}

TEST_P(opencl_sample_sort, merges_keys_that_crowd_into_a_few_bins) {
  const auto any_magnitude = [](std::uint64_t random) { return random >> random % 64; };
  EXPECT_TRUE(sorts(keys_from<std::uint64_t>(2 * tile(), any_magnitude), 1));
}

TEST_P(opencl_sample_sort, gives_frequent_keys_buckets_of_their_own_even_at_the_ends_of_the_range) {
  const auto mostly_three_keys = [](std::uint64_t random) -> std::uint64_t {
    const std::uint64_t keys[] = {0, 77, std::numeric_limits<std::uint32_t>::max(), random >> 32};
    return keys[random % 4];
  };
  EXPECT_TRUE(sorts(keys_from<std::uint32_t>(5 * tile(), mostly_three_keys), 1));
  EXPECT_EQ(long_buckets().size(), 3U);
  for (const driver::segment& bucket : long_buckets()) EXPECT_EQ(bucket.lowest, bucket.highest);
}

// The work of these grows with the square of a group's size, so a simulator runs them only in small
// groups.
class opencl_long_sample_sort : public opencl_sample_sort {};
INSTANTIATE_TEST_SUITE_P(, opencl_long_sample_sort, testing::Values("opencl:0"), device_label);

TEST_P(opencl_long_sample_sort, leaves_later_rounds_nothing_if_all_keys_are_equal) {
  EXPECT_TRUE(sorts(std::vector<std::int32_t>((group() / 4 + 1) * tile(), -9), 2));
  EXPECT_EQ(last_round().size(), 0U);
}

TEST_P(opencl_long_sample_sort, gathers_buckets_from_many_tiles) {
  auto keys = keys_from<std::uint32_t>((group() / 2 + 1) * tile() + 3, uniform);
  // Most runs of the sorted half are empty, and the others are long.
  std::sort(keys.begin(), keys.begin() + std::ssize(keys) / 2);
  EXPECT_TRUE(sorts(keys, 2));
}

TEST_P(opencl_long_sample_sort, ranks_the_tiles_of_a_bucket_that_is_too_long_for_a_group) {
  const auto with_ties = [&](std::uint64_t random) { return random % (group() * 100); };
  EXPECT_TRUE(sorts(keys_from<std::uint64_t>(3 * group() * tile() / 2, with_ties), 1));
}

}  // namespace
