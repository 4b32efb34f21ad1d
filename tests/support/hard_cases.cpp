#include "support/hard_cases.hpp"

#include <bit>
#include <cstring>
#include <limits>

namespace {

std::vector<std::uint64_t> floats(const std::vector<float>& keys) {
  std::vector<std::uint64_t> bits;
  bits.reserve(keys.size());
  for (const float key : keys) bits.push_back(std::bit_cast<std::uint32_t>(key));
  return bits;
}

std::vector<std::uint64_t> complexes(const std::vector<float>& parts) {
  std::vector<std::uint64_t> bits(parts.size() / 2);
  std::memcpy(bits.data(), parts.data(), parts.size() * sizeof(float));
  return bits;
}

}  // namespace

trial hard_case::repeated_in(trial made) const {
  made.options = {.axis = made.options.axis, .order = order, .nans = nans};
  for (std::size_t i = 0; std::byte* key : elements_of(made.memory.on_host(made.keys))) {
    std::memcpy(key, &bits[i++ % bits.size()], size_of(type));
  }
  return made;
}

std::vector<hard_case> hard_cases() {
  using enum sw::dtype;
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  constexpr sw::order descending = sw::order::descending;
  const std::vector nans_tie{2, 4, 0, 1, 3};
  return {
      {"float16 NaNs", float16, {0x4000, 0xfe00, 0xfc00, 0x7e00, 0x3c00}, nans_tie},
      {"bfloat16 NaNs", bfloat16, {0x4000, 0xffc0, 0xff80, 0x7fc0, 0x3f80}, nans_tie},
      {"float32 NaNs", float32, floats({2, -nan, -infinity, nan, 1}), nans_tie},
      {"float64 NaNs",
       float64,
       {0x400ULL << 52, 0xfff8ULL << 48, 0xfffULL << 52, 0x7ff8ULL << 48, 0x3ffULL << 52},
       nans_tie},
      {"zeros", float32, floats({0, -0.0F, -1, 0, -0.0F}), {2, 0, 1, 3, 4}},
      {"descending ties", int32, {4, 7, 4, 7}, {1, 3, 0, 2}, descending},
      {"descending, NaNs last", float32, floats({1, nan, 3}), {2, 0, 1}, descending},
      {"descending, NaNs first",
       float32,
       floats({1, nan, 3}),
       {1, 2, 0},
       descending,
       sw::nan_position::first},
      {"least integer", int8, {5, 0x80, 3, 127}, {3, 0, 2, 1}, descending},
      {"greatest uint32", uint32, {UINT32_MAX, UINT32_MAX}, {0, 1}},
      {"greatest uint64", uint64, {UINT64_MAX, UINT64_MAX}, {0, 1}},
      {"least key, descending", uint16, {0, 0}, {0, 1}, descending},
      {"true bytes", boolean, {2, 0, 255, 1, 0}, {0, 2, 3, 1, 4}, descending},
      {"least time", time64, {5, 1ULL << 63, ~6ULL}, {2, 0, 1}},
      {"complex", complex64, complexes({nan, 0, 2, 1, 1, nan, 2, -1, 1, 5}), {4, 3, 1, 2, 0}},
  };
}
