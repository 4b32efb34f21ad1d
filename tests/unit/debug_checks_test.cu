// A program of its own, because it is built without NDEBUG.

#include "support/on_device.hpp"

#include <array>

namespace {

TEST(debug_checks, an_index_must_lie_within_its_axis) {
  std::array<int, 6> data{};
  const sw::view table{data.data(), {2, 3}};
  EXPECT_EQ(&table(1, 2), &data[5]);
  EXPECT_THAT([&] { table(0, 3); }, refuses("view: index 3 is outside axis 1 of extent 3"));
  EXPECT_THAT([&] { table.load(-1, 0); }, refuses("index -1 is outside axis 0"));
  EXPECT_THAT([&] { table.store(7, 2, 0); }, refuses("index 2 is outside axis 0"));
  EXPECT_THAT([&] { table.row(0)[3]; }, refuses("index 3 is outside axis 0"));
}

TEST(debug_checks, a_reference_must_be_aligned) {
  std::array<int, 6> data{};
  const sw::view packed{data.data(), {3}, sw::byte_strides{5}};
  const auto unaligned = refuses("1 bytes past a multiple of 4");
  EXPECT_EQ(packed.load(1), 0);
  EXPECT_THAT([&] { packed(1); }, unaligned);
  EXPECT_THAT([&] { packed.begin()[1]; }, unaligned);
  EXPECT_THAT(([&] { sw::pitched_ptr{data.data(), 1, sw::bytes{5}}[1]; }), unaligned);
  EXPECT_THAT([&] { return sw::with_hint<sw::load_hint::global>(packed.begin())[1]; }, unaligned);
  EXPECT_THAT([&] { sw::with_hint<sw::store_hint::global>(packed.begin())[1] = 0; }, unaligned);
}

#ifdef __CUDACC__

SUITE_ON_CUDA(debug_checks_in_a_kernel);

__global__ void write_at(sw::view<int> numbers, index_t index) { numbers(index) = 1; }

// A trap ends the CUDA context, so no other test on the GPU can follow this one.
TEST_P(debug_checks_in_a_kernel, a_bad_index_fails_the_next_wait) {
  sw::array<int> numbers{q(), 4};
  sw::cuda::launch(q(), write_at, {{1}}, numbers, 3);
  q().wait();
  sw::cuda::launch(q(), write_at, {{1}}, numbers, 4);
  EXPECT_THROW(q().wait(), sw::device_error);
}

#endif

}  // namespace
