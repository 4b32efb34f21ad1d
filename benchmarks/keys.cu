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

template <class Key>
__global__ void generate_kernel(sw::view<Key> keys, distribution kind, std::uint64_t seed) {
  const sw::index_t i = own_index();
  if (i >= keys.size()) return;
  const std::uint64_t salt = scramble(seed + 1);
  const std::uint64_t random = scramble(salt + i);
  const auto one_of = [&](int count) { return static_cast<Key>(scramble(~salt + random % count)); };
  const auto normal = [&] {
    return normcdfinv((static_cast<double>(random >> 12) + 0.5) * 0x1p-52);
  };
  const std::uint64_t gap = (~std::uint64_t{0} >> (64 - 8 * sizeof(Key))) / keys.size();
  switch (kind) {
    case distribution::uniform: keys(i) = static_cast<Key>(random); break;
    case distribution::normal: keys(i) = static_cast<Key>(normal()); break;
    case distribution::log_normal: keys(i) = static_cast<Key>(exp(2 * normal())); break;
    case distribution::thousand_distinct: keys(i) = one_of(1000); break;
    case distribution::million_distinct: keys(i) = one_of(1000000); break;
    case distribution::all_equal: keys(i) = one_of(1); break;
    case distribution::half_equal:
      keys(i) = scramble(random) % 2 ? one_of(1) : static_cast<Key>(random);
      break;
    case distribution::sorted: keys(i) = static_cast<Key>(i * gap + random % gap); break;
    case distribution::positions: keys(i) = static_cast<Key>(i); break;
  }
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
        {static_cast<const Key*>(a.data()), a.size()},
        {static_cast<const Key*>(b.data()), b.size()}, flag.data());
  });
  check(cudaGetLastError());
  sw::copy(q, flag, differ);
  return differ[0] == 0;
}

}  // namespace benchmarks
