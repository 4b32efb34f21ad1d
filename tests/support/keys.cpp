#include "support/keys.hpp"

#include "support/image.hpp"

#include <bit>
#include <cstring>
#include <vector>

bool is_unsigned(sw::dtype type) { return name_of(type).starts_with("uint"); }
bool is_complex(sw::dtype type) {
  return type == sw::dtype::complex64 || type == sw::dtype::complex128;
}

float_fields fields_of(sw::dtype type) {
  if (type == sw::dtype::float16) return {5, 10};
  if (type == sw::dtype::bfloat16) return {8, 7};
  if (type == sw::dtype::float32) return {8, 23};
  if (type == sw::dtype::float64) return {11, 52};
  return {};
}

namespace {

std::vector<std::uint64_t> special_bits(sw::dtype type) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(type) - 1);
  const std::uint64_t infinity = sign - (std::uint64_t{1} << fields_of(type).mantissa);
  std::vector<std::uint64_t> all;
  for (const std::uint64_t bits :
       std::array<std::uint64_t, 6>{0, 1, infinity - 1, infinity, infinity + 1, sign - 1}) {
    all.insert(all.end(), {bits, bits | sign});
  }
  return all;
}

}  // namespace

void fill_keys(const sw::any_view& keys, pattern kind, std::mt19937_64& random) {
  if (is_complex(keys.dtype())) {
    const bool alike = kind == pattern::specials || kind == pattern::all_equal;
    fill_keys(keys.real(), kind, random);
    fill_keys(keys.imag(), alike ? kind : static_cast<pattern>(random() % pattern_count), random);
    return;
  }
  const auto width = static_cast<int>(8 * keys.element_size());
  const std::vector<std::byte*> elements = elements_of(keys);
  const std::uint64_t count = elements.size();
  const std::vector<std::uint64_t> specials = special_bits(keys.dtype());
  const std::uint64_t salt = random();
  const auto one_of = [&](std::uint64_t values) {
    return (random() % values + salt) * 0x9e3779b97f4a7c15;
  };
  std::normal_distribution<double> normal;

  const auto make = [&](std::uint64_t i) -> std::uint64_t {
    switch (kind) {
      case pattern::uniform: return random();
      case pattern::specials: return specials[random() % specials.size()];
      case pattern::normal_reals:
        if (width == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(normal(random)));
        return std::bit_cast<std::uint64_t>(normal(random)) >> (64 - width);
      case pattern::all_equal: return salt;
      case pattern::two_values: return one_of(2);
      case pattern::thousand_values: return one_of(1000);
      case pattern::runs_of_fifty: return one_of(count / 50 + 1);
      case pattern::half_equal: return random() % 2 == 0 ? salt : random();
      case pattern::small_numbers: return random() % (250 + salt % 10) + salt % 3;
      case pattern::rare_outliers: return random() % 5000 == 0 ? random() : salt;
      case pattern::powers_of_two: return std::uint64_t{1} << random() % width;
      case pattern::heavy_tail: return random() >> (63 - random() % width);
      case pattern::sparse_bits: return random() & random() & random() & random();
      case pattern::tight_clusters: return one_of(count / 300 + 2) ^ random() % 5000;
      case pattern::ascending: return ~std::uint64_t{0} / count * i >> (64 - width);
      case pattern::descending: return count - i;
      case pattern::sawtooth: return i % 4096 << (salt % width);
    }
    return 0;
  };
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t bits = make(i);
    std::memcpy(elements[i], &bits, keys.element_size());
  }
}
