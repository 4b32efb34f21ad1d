#include "opencl/own_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

extern const char* const cursor_cl;

namespace {

using sw::opencl::launch;

sw::opencl::kernel cursor_kernel(const sw::queue& q, const char* name) {
  return sw::opencl::program{q, cursor_cl}.kernel(name);
}

/// Infinity's bits give 65536, the value that rounding treats it as.
float value_of_half(int bits) {
  const int exponent = bits >> 10;
  const auto fraction = static_cast<float>(bits & 0x3ff);
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
}

constexpr int half_infinity = 0x7c00;
constexpr int half_sign = 0x8000;
constexpr float infinity = std::numeric_limits<float>::infinity();

SUITE_ON_OPENCL(opencl_cursor);

TEST_P(opencl_cursor, moves_every_type_at_every_alignment_in_every_address_space) {
  constexpr int slot_bytes = 64;
  std::vector<int> sizes{1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16};
  std::vector<std::uint8_t> record(sizes.size() * slot_bytes);
  // No bytes make a NaN, whose bits a device need not keep.
  for (std::size_t i = 0; i < record.size(); ++i) record[i] = 0x81 + i % 101;
  if (!facts_of(q()).has_doubles) sizes.resize(11);

  std::vector<std::uint8_t> expected;
  for (int misalignment = 0; misalignment < 16; ++misalignment) {
    auto slot = expected.insert(expected.end(), record.begin(), record.end());
    for (const int size : sizes) {
      std::copy_n(slot + misalignment, size, slot + 47 - misalignment);
      slot += slot_bytes;
    }
  }
  const auto input = upload(record);
  for (const char* name : {"move_global", "move_local", "move_private", "move_constant"}) {
    for (const int through_const : {0, 1}) {
      auto output = upload(std::vector<std::uint8_t>(expected.size()));
      launch(q(), cursor_kernel(q(), name), {{16}, {1}}, input, output, through_const);
      EXPECT_EQ(download(output), expected) << name << " " << through_const;
    }
  }
}

TEST_P(opencl_cursor, walks_both_ways_and_gives_typed_pointers) {
  sw::array<int> numbers{q(), 4};
  const auto table = upload(std::vector{0, 42});
  launch(q(), cursor_kernel(q(), "walk"), {{1}}, numbers, table, sw::opencl::local_memory{8});
  EXPECT_THAT(download(numbers), testing::ElementsAre(42, -8, 43, 0xfffe - 2));
}

TEST_P(opencl_cursor, loads_every_half_exactly) {
  std::vector<std::uint16_t> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  const auto input = upload(halves);
  sw::array<float> output{q(), halves.size()};
  launch(q(), cursor_kernel(q(), "from_halves"), {{halves.size()}}, input, output);
  const std::vector<float> floats = download(output);
  for (const int bits : halves) {
    const int magnitude = bits & ~half_sign;
    ASSERT_EQ(std::signbit(floats[bits]), bits >= half_sign) << bits;
    ASSERT_EQ(std::isnan(floats[bits]), magnitude > half_infinity) << bits;
    if (magnitude > half_infinity) continue;
    ASSERT_EQ(std::abs(floats[bits]),
              magnitude == half_infinity ? infinity : value_of_half(magnitude));
  }
}

TEST_P(opencl_cursor, stores_the_nearest_half_and_ties_to_even) {
  std::vector<float> floats{infinity, 1e30F, 1e-30F, std::numeric_limits<float>::quiet_NaN()};
  std::vector<std::uint16_t> expected{half_infinity, half_infinity, 0, 0x7e00};
  for (int exponent = 0; exponent < 31; ++exponent) {
    for (const int fraction : {0, 1, 2, 511, 1022, 1023}) {
      const int below = exponent << 10 | fraction;
      const float tie = (value_of_half(below) + value_of_half(below + 1)) / 2;
      floats.insert(floats.end(), {-value_of_half(below), std::nextafter(tie, 0.0F), tie,
                                   std::nextafter(tie, infinity)});
      for (const int bits : {half_sign | below, below, below + below % 2, below + 1}) {
        expected.push_back(bits);
      }
    }
  }
  const auto input = upload(floats);
  sw::array<std::uint16_t> output{q(), floats.size()};
  launch(q(), cursor_kernel(q(), "to_halves"), {{floats.size()}}, input, output);
  std::vector<std::uint16_t> halves = download(output);
  for (std::uint16_t& bits : halves) {
    if ((bits & ~half_sign) > half_infinity) bits = 0x7e00;
  }
  EXPECT_EQ(halves, expected);
}

}  // namespace
