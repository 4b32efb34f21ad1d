// Work on more than 2^32 elements, made and checked on the device.

#include "support/on_device.hpp"

#include <stridewise/cuda.hpp>

#include <cstdint>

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

__device__ std::uint64_t hash(std::uint64_t x) {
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
