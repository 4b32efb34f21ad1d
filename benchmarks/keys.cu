#include "keys.hpp"

#include <stridewise/cuda.hpp>

namespace benchmarks {
namespace {

constexpr int threads = 256;

unsigned blocks_for(sw::index_t size) { return static_cast<unsigned>(size / threads + 1); }

__device__ sw::index_t own_index() { return sw::index_t{blockIdx.x} * threads + threadIdx.x; }

/// The output function of SplitMix64.
__device__ std::uint64_t scramble(std::uint64_t x) {
  x *= 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// The random numbers of one key, or of one cluster.
class dice {
 public:
  __device__ explicit dice(std::uint64_t seed) : state_(seed) {}

  __device__ std::uint64_t word() { return state_ = scramble(state_ + 1); }
  __device__ double unit() { return (static_cast<double>(word() >> 12) + 0.5) * 0x1p-52; }
  __device__ double normal() { return normcdfinv(unit()); }

 private:
  std::uint64_t state_;
};

__device__ std::uint64_t morton_code(dice& point, dice cluster, int bits) {
  const int axis_bits = bits / 3;
  const double width = exp2(-4 - 5 * cluster.unit());
  std::uint64_t code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double x = 0.1 + 0.8 * cluster.unit() + width * point.normal();
    const auto cell = static_cast<std::uint64_t>(ldexp(x - floor(x), axis_bits));
    for (int bit = 0; bit < axis_bits; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return code;
}

__device__ std::uint64_t timestamp(dice& random, int bits) {
  constexpr std::uint64_t start = 1'700'000'000;
  constexpr std::uint64_t giga = 1'000'000'000;
  const double day = floor(random.unit() * (bits == 64 ? 7 : 365));
  const double seconds = 86400 * (day + (random.unit() + random.unit()) / 2);
  if (bits < 64) return start + static_cast<std::uint64_t>(seconds);
  return start * giga + static_cast<std::uint64_t>(seconds * giga);
}

__device__ std::uint64_t splat(dice& random) {
  const auto one_of = [&](int tiles) {
    return static_cast<std::uint64_t>((random.unit() + random.unit()) / 2 * tiles);
  };
  const std::uint64_t row = one_of(68);
  const std::uint64_t tile = row * 120 + one_of(120);
  return tile << 32 | __float_as_uint(static_cast<float>(exp(1.5 + 0.7 * random.normal())));
}

template <class Key>
__device__ Key key_at(std::uint64_t i, std::uint64_t size, distribution kind, std::uint64_t salt) {
  constexpr int bits = 8 * sizeof(Key);
  constexpr std::uint64_t largest = ~std::uint64_t{0} >> (64 - bits);
  dice random{salt + i};
  const auto any = [&] { return random.word() & largest; };
  const auto one_of = [&](std::uint64_t count) { return scramble(~salt + random.word() % count); };
  const auto rising = [&](std::uint64_t place) {
    const std::uint64_t gap = largest / size;
    return gap == 0 ? place * (largest + 1) / size : place * gap + random.word() % gap;
  };
  const auto close_together = [&] { return largest / 3 + (any() >> bits / 4); };
  const auto both = [&] { return any() & any(); };
  switch (kind) {
    using enum distribution;
    case positions: return Key(i);
    case uniform: return Key(any());
    case normal: return Key(random.normal());
    case log_normal: return Key(exp(2 * random.normal()));
    case unit: return Key(bits == 32 ? ldexp(double(random.word() >> 40), -24) : random.unit());
    case zipf: return Key(exp2((bits < 24 ? bits : 24) * random.unit()));
    case two_distinct: return Key(one_of(2));
    case thousand_distinct: return Key(one_of(1000));
    case million_distinct: return Key(one_of(1000000));
    case and_of_four: return Key(both() & both());
    case small: return Key(random.word() >> 44);
    case timestamps: return Key(timestamp(random, bits));
    case sorted: return Key(rising(i));
    case reversed: return Key(rising(size - 1 - i));
    case nearly_sorted: return Key(random.word() % 100 == 0 ? any() : rising(i));
    case half_equal: return Key(random.word() % 2 == 0 ? one_of(1) : any());
    case morton: return Key(morton_code(random, dice{one_of(64)}, bits));
    case tile_and_depth: return Key(splat(random));
    case comb: return Key(i % 256 == 0 ? any() : close_together());
    case outliers: return Key(random.word() % size < 64 ? any() : close_together() >> 4);
    case every_scale: return Key(any() >> random.word() % bits);
    case tight_clusters: return Key(one_of(size / 3000 + 1) ^ (random.word() & 255));
    case long_runs: return Key(one_of(size / 20000 + 1));
    case fractal: return Key((both() & 0x5555555555555555) * 3);
  }
  return {};
}

template <class Key>
__global__ void generate_kernel(sw::view<Key> keys, distribution kind, std::uint64_t seed) {
  const sw::index_t i = own_index();
  if (i < keys.size()) keys(i) = key_at<Key>(i, keys.size(), kind, scramble(seed + 1));
}

template <class Key>
__global__ void compare_kernel(sw::view<const Key> a, sw::view<const Key> b, int* differ) {
  const sw::index_t i = own_index();
  if (i < a.size() && a(i) != b(i)) *differ = 1;
}

}  // namespace

void generate(sw::queue& q, const sw::any_view& keys, distribution kind, std::uint64_t seed) {
  with_key_type(keys.dtype(), [&]<class Key>(Key) {
    generate_kernel<<<blocks_for(keys.size()), threads, 0, sw::cuda::native(q)>>>(
        sw::view<Key>{static_cast<Key*>(keys.data()), keys.size()}, kind, seed);
  });
  check(cudaGetLastError());
}

bool equal(sw::queue& q, const sw::any_const_view& a, const sw::any_const_view& b) {
  int differ[] = {0};
  sw::array<int> flag{q, 1};
  sw::copy(q, differ, flag);
  with_key_type(a.dtype(), [&]<class Key>(Key) {
    compare_kernel<Key><<<blocks_for(a.size()), threads, 0, sw::cuda::native(q)>>>(
        a.as<const Key, 1>(), b.as<const Key, 1>(), flag.data());
  });
  check(cudaGetLastError());
  sw::copy(q, flag, differ);
  return differ[0] == 0;
}

}  // namespace benchmarks
