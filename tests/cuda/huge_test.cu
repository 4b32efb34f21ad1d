// Work on more than 2^32 elements or on hundreds of millions of segments, made and checked on the
// device.

#include "support/on_device.hpp"

#include <stridewise/cuda.hpp>

#include <cstdint>
#include <utility>

namespace {

constexpr index_t size = (index_t{1} << 32) + 1234567;
constexpr int blocks = 1024;
constexpr int threads = 256;

class huge : public on_device {
 protected:
  void SetUp() override {
    on_device::SetUp();
    if (!IsSkipped() && q().device().limits().memory_bytes < 14 * size) {
      GTEST_SKIP() << "the device has less than 60 GB";
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, huge, testing::Values("cuda:0"), device_label);

__host__ __device__ std::uint64_t hash(std::uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

template <class Function>
__device__ void for_own_indices(Function f) {
  for (index_t i = blockIdx.x * threads + threadIdx.x; i < size; i += index_t{blocks} * threads)
    f(i);
}

template <class Key>
__global__ void generate(sw::view<Key> keys, sw::view<std::uint8_t> eras) {
  for_own_indices([&](index_t i) {
    keys(i) = static_cast<Key>(hash(i));
    if (!eras.empty()) eras(i) = static_cast<std::uint8_t>(i >> 25);
  });
}

/// Adds up a hash of each record, which no reordering changes, and the records out of order.
template <class Key>
__global__ void inspect(sw::view<Key> keys, sw::view<std::uint8_t> eras, unsigned long long* sums) {
  const auto record = [&](index_t i) {
    return std::uint64_t{keys(i)} << 8 | (eras.empty() ? 0 : eras(i));
  };
  unsigned long long checksum = 0;
  unsigned long long descents = 0;
  for_own_indices([&](index_t i) {
    checksum += hash(record(i));
    if (i > 0 && record(i - 1) > record(i)) ++descents;
  });
  atomicAdd(sums, checksum);
  atomicAdd(sums + 1, descents);
}

template <class Key>
void sort_and_inspect(sw::queue& q, bool with_values) {
  sw::array<Key> keys{q, size};
  sw::array<std::uint8_t> eras{q, with_values ? size : 0};
  std::array<unsigned long long, 4> sums{};
  sw::array<unsigned long long> device_sums{q, sums.size()};
  sw::copy(q, sums, device_sums);

  cudaStream_t stream = sw::cuda::native(q);
  generate<<<blocks, threads, 0, stream>>>(keys.view(), eras.view());
  inspect<<<blocks, threads, 0, stream>>>(keys.view(), eras.view(), device_sums.data());
  with_values ? sw::sort_by_key(q, keys, eras) : sw::sort(q, keys);
  inspect<<<blocks, threads, 0, stream>>>(keys.view(), eras.view(), device_sums.data() + 2);
  sw::copy(q, device_sums, sums);

  EXPECT_GT(sums[1], size / 4) << "the input was not shuffled";
  EXPECT_EQ(sums[2], sums[0]) << "records were lost or changed";
  EXPECT_EQ(sums[3], 0U) << "records are out of order";
}

TEST_P(huge, sorts_keys) { sort_and_inspect<std::uint32_t>(q(), false); }
TEST_P(huge, keeps_ties_in_input_order) { sort_and_inspect<std::uint16_t>(q(), true); }

/// Counts the neighbours whose keys, and then indices, do not rise. With none, and all indices in
/// range, they are the one stable order.
template <class Key>
__global__ void inspect_order(sw::view<Key> keys, sw::view<index_t> order,
                              unsigned long long* mistakes) {
  for_own_indices([&](index_t i) {
    const index_t own = order(i);
    const index_t before = order(i == 0 ? 0 : i - 1);
    const auto in_range = [](index_t index) { return 0 <= index && index < size; };
    const bool right =
        in_range(own) && in_range(before) &&
        (i == 0 || keys(before) < keys(own) || (keys(before) == keys(own) && before < own));
    if (!right) atomicAdd(mistakes, 1);
  });
}

template <class Key>
void argsort_and_inspect(sw::queue& q) {
  // The keys and two copies, the indices and one, and lists.
  const index_t needed = size * (3 * sizeof(Key) + 2 * sizeof(index_t)) + size / 2;
  if (q.device().limits().memory_bytes < needed) GTEST_SKIP() << "it needs " << needed << " bytes";
  sw::array<Key> keys{q, size};
  sw::array<index_t> order{q, size};
  sw::array<unsigned long long> counter{q, 1};
  sw::fill(q, order, -1);
  sw::fill(q, counter, 0);
  cudaStream_t stream = sw::cuda::native(q);
  generate<<<blocks, threads, 0, stream>>>(keys.view(), {});
  sw::argsort(q, keys, order);
  inspect_order<<<blocks, threads, 0, stream>>>(keys.view(), order.view(), counter.data());
  std::array<unsigned long long, 1> mistakes{1};
  sw::copy(q, counter, mistakes);
  EXPECT_EQ(mistakes[0], 0U);
}

TEST_P(huge, argsorts_8_bit_keys) { argsort_and_inspect<std::uint8_t>(q()); }
TEST_P(huge, argsorts_32_bit_keys) { argsort_and_inspect<std::uint32_t>(q()); }

/// Counts the keys of tiny segments that are not where a stable sort puts them.
unsigned long long sort_tiny_segments(sw::queue& q, index_t count) {
  sw::array<int> offset_array{q, count + 1};
  const sw::view<int> offsets = offset_array.view();
  sw::for_each_index(q, {count + 1}, [=] STRIDEWISE_HOST_DEVICE(index_t i) {
    offsets(i) = i == 0 ? 0 : static_cast<int>(hash(i) % 4);
  });
  sw::scan(q, offsets, offsets, sw::op::sum);
  std::array<int, 1> total{};
  sw::copy(q, offsets.slice(0, count, count + 1), total);
  EXPECT_GT(total[0], count);

  sw::array<int, 2> table{q, {3, total[0]}};
  const sw::view<int> keys = table.view().row(0);
  const sw::view<int> sorted = table.view().row(1);
  const sw::view<int> indices = table.view().row(2);
  sw::fill(q, table, -1);
  sw::for_each_index(q, {total[0]}, [=] STRIDEWISE_HOST_DEVICE(index_t i) {
    keys(i) = static_cast<int>(hash(~i) % 7) - 3;
  });
  sw::sort_with_indices(q, keys, sorted, indices, {.segments = offsets});

  sw::array<std::uint8_t> mistake_array{q, count};
  const sw::view<std::uint8_t> mistakes = mistake_array.view();
  sw::for_each_index(q, {count}, [=] STRIDEWISE_HOST_DEVICE(index_t segment) {
    const int begin = offsets(segment);
    const int end = offsets(segment + 1);
    mistakes(segment) = 0;
    for (int i = begin; i < end; ++i) {
      int rank = begin;
      for (int j = begin; j < end; ++j) rank += keys(j) < keys(i) || (keys(j) == keys(i) && j < i);
      if (sorted(rank) != keys(i) || indices(rank) != i) ++mistakes(segment);
    }
  });
  sw::array<unsigned long long> sum{q, 1};
  sw::reduce(q, mistakes, sum, sw::op::sum, {.axis = 0});
  std::array<unsigned long long, 1> result{};
  sw::copy(q, sum, result);
  q.wait();
  return result[0];
}

TEST_P(huge, sorts_300_million_segments_of_up_to_three_keys) {
  EXPECT_EQ(sort_tiny_segments(q(), 300000000), 0U);
}

void fill_below_200(sw::queue& q, sw::view<std::uint8_t> keys) {
  sw::for_each_index(q, {keys.size()}, [=] STRIDEWISE_HOST_DEVICE(index_t i) {
    keys(i) = static_cast<std::uint8_t>(hash(i) % 200);
  });
}

TEST_P(huge, top_k_finds_winners_beyond_32_bits) {
  constexpr index_t edge = index_t{1} << 32;
  sw::array<std::uint8_t> keys{q(), size};
  fill_below_200(q(), keys.view());
  std::vector<std::uint8_t> expected_values;
  std::vector<index_t> expected_indices;
  const auto plant = [&](std::uint8_t value, index_t begin, index_t end, index_t step) {
    sw::fill(q(), keys.view().slice(0, begin, end, step), value);
    for (index_t i = begin; i < end; i += step) {
      expected_values.push_back(value);
      expected_indices.push_back(i);
    }
  };
  plant(255, size - 2, size, 1);
  plant(254, edge - 2, edge + 2, 1);
  plant(253, 7, size, edge / 4);
  plant(252, edge + 100, size - 2, 10007);  // More than are wanted: the earliest win.
  constexpr int k = 50;
  expected_values.resize(k);
  expected_indices.resize(k);

  sw::array<std::uint8_t> values{q(), k};
  sw::array<index_t> indices{q(), k};
  sw::top_k(q(), keys, values, indices);
  EXPECT_EQ(download(values), expected_values);
  EXPECT_EQ(download(indices), expected_indices);

  std::vector<index_t> of_greatest_rank(sw::max_rank, 1);
  of_greatest_rank.back() = size;
  sw::array<index_t> best{q(), 1};
  sw::argmax(q(), sw::any_view{keys}.reshaped(of_greatest_rank),
             sw::any_view{best}.reshaped(std::vector(sw::max_rank, 1)), {.axis = -1});
  EXPECT_THAT(download(best), testing::ElementsAre(size - 2));
}

/// Keys that rise and fall again, with each value twice.
void fill_with_a_peak(sw::queue& q, sw::view<std::uint32_t> keys) {
  sw::for_each_index(q, {keys.size()}, [=] STRIDEWISE_HOST_DEVICE(index_t i) {
    keys(i) = static_cast<std::uint32_t>(i <= size / 2 ? i : size - 1 - i);
  });
}

TEST_P(huge, selects_places_and_counts_ties_beyond_32_bits) {
  sw::array<std::uint32_t> keys{q(), size};
  fill_with_a_peak(q(), keys.view());
  sw::array<std::uint32_t> value{q(), 1};
  sw::array<index_t> position{q(), 1};
  const auto kth = [&](index_t k) {
    sw::kth_value(q(), keys, k, value, position);
    return std::pair<index_t, index_t>{download(value)[0], download(position)[0]};
  };
  constexpr index_t late = (index_t{1} << 32) + 11;
  EXPECT_THAT(kth(late), testing::Pair(late / 2, size - 1 - late / 2));
  EXPECT_THAT(kth(2001), testing::Pair(1000, size - 1 - 1000));

  sw::array<std::uint32_t> quantiles{q(), 3};
  sw::quantile(q(), keys, {0.0, 0.5, 1.0}, quantiles, {.method = sw::quantile_method::lower});
  EXPECT_THAT(download(quantiles), testing::ElementsAre(0, size / 4, size / 2));

  sw::fill(q(), keys, 7);
  EXPECT_THAT(kth(late), testing::Pair(7, late));
}

TEST_P(huge, fills_scans_transposes_gathers_and_reduces) {
  constexpr index_t width = 65539;
  constexpr index_t height = size / width;
  sw::array<std::uint8_t> ones{q(), size};
  sw::array<index_t> counts{q(), size};
  sw::fill(q(), ones, 1);
  sw::scan(q(), ones, counts, sw::op::sum, {.exclusive = true});
  sw::array<index_t> results{q(), 2};
  sw::reduce(q(), counts, results.view().at(0, 0), sw::op::sum);
  EXPECT_EQ(static_cast<std::uint64_t>(download(results)[0]), std::uint64_t{size} * (size / 2));
  sw::take_along_axis(q(), counts, upload<index_t>({-1, index_t{1} << 32}), results);
  EXPECT_THAT(download(results), testing::ElementsAre(size - 1, index_t{1} << 32));

  const sw::view low_bytes{reinterpret_cast<std::uint8_t*>(counts.data()),
                           {height, width},
                           sw::byte_strides{8 * width, 8}};
  const sw::view turned{ones.data(), {width, height}};
  sw::copy(q(), low_bytes.transposed(), turned);
  std::vector<std::uint8_t> last_row(height);
  for (index_t i = 0; i < height; ++i) last_row[i] = static_cast<std::uint8_t>((i + 1) * width - 1);
  EXPECT_EQ(download(turned.row(width - 1)), last_row);
}

}  // namespace
