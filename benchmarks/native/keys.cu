// The one generator of keys, for the CPU and CUDA. A key depends only on its position, so any
// number of threads give the same keys. keys.py lists the distributions and their types.

#include "library.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>

namespace benchmarks {
namespace {

using word = std::uint64_t;

/// A hash of a distribution's name, which a `switch` can take.
constexpr word id(const char* name) {
  word hash = 0;
  while (*name != 0) hash = hash * 131 + static_cast<unsigned char>(*name++);
  return hash;
}

/// The output function of SplitMix64.
constexpr word scramble(word x) {
  x *= 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

/// The random numbers of one key, or of one cluster.
class generator {
 public:
  constexpr explicit generator(word seed) : state_(seed) {}

  constexpr word next() { return state_ = scramble(state_ + 1); }
  constexpr double unit() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  constexpr double triangular() { return (unit() + unit()) / 2; }
  /// By the Box-Muller transform.
  STRIDEWISE_HOST_DEVICE double normal() {
    const double radius = sqrt(-2 * log(unit()));
    return radius * cos(2 * M_PI * unit());
  }

 private:
  word state_;
};

/// The bits of `x` as a float of that width.
STRIDEWISE_HOST_DEVICE word real(double x, int bits) {
  const auto narrow = static_cast<float>(x);
  std::uint32_t narrow_bits = 0;
  word wide_bits = 0;
  std::memcpy(&narrow_bits, &narrow, sizeof narrow);
  std::memcpy(&wide_bits, &x, sizeof x);
  return bits == 32 ? narrow_bits : wide_bits;
}

/// Of a point in a normal cluster, in three dimensions.
STRIDEWISE_HOST_DEVICE word morton_code(generator& point, generator cluster, int bits) {
  const int axis_bits = bits / 3;
  const double width = exp2(-4 - 5 * cluster.unit());
  word code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double x = 0.1 + 0.8 * cluster.unit() + width * point.normal();
    const auto cell = static_cast<word>(ldexp(x - floor(x), axis_bits));
    for (int bit = 0; bit < axis_bits; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return code;
}

/// Seconds of a year or nanoseconds of a week, busier by day.
STRIDEWISE_HOST_DEVICE word timestamp(generator& random, int bits) {
  const word ticks = bits == 64 ? 1'000'000'000 : 1;
  const double day = floor(random.unit() * (bits == 64 ? 7 : 365));
  const double seconds = 86400 * (day + random.triangular());
  return 1'700'000'000 * ticks + static_cast<word>(seconds * static_cast<double>(ticks));
}

/// One of 8,160 screen tiles, busier in the middle, above the bits of a float.
STRIDEWISE_HOST_DEVICE word tile_and_depth(generator& random) {
  const auto row = static_cast<word>(68 * random.triangular());
  const auto column = static_cast<word>(120 * random.triangular());
  return (row * 120 + column) << 32 | real(exp(1.5 + 0.7 * random.normal()), 32);
}

/// The cell of a particle in a cube, which has about four for each cell and is densest at the
/// bottom.
STRIDEWISE_HOST_DEVICE word particle_cell(generator& random, word size) {
  const double side = ceil(cbrt(static_cast<double>(size) / 4));
  const double x = floor(side * random.unit());
  const double y = floor(side * random.unit());
  const double z = floor(side * (1 - sqrt(random.unit())));
  return static_cast<word>((z * side + y) * side + x);
}

/// An edge of an R-MAT graph with the Graph 500's parameters: its source above its target, each in
/// half of the key.
STRIDEWISE_HOST_DEVICE word graph_edge(generator& random, int bits) {
  word edge = 0;
  for (int level = 0; level < (bits == 64 ? 24 : bits / 2); ++level) {
    const double quadrant = random.unit();
    const word source = quadrant >= 0.76 ? 1 : 0;
    const word target = (quadrant >= 0.57 && quadrant < 0.76) || quadrant >= 0.95 ? 1 : 0;
    edge |= (source << bits / 2 | target) << level;
  }
  return edge;
}

/// Key `i` of `size` is the low `bits` of this. There is none if the distribution is unknown.
STRIDEWISE_HOST_DEVICE std::optional<word> key_at(word distribution, word i, word size, int bits) {
  constexpr word salt = scramble(1);
  const word largest = ~word{0} >> (64 - bits);
  generator random{salt + i};
  const auto any = [&] { return random.next() & largest; };
  const auto and_of_two = [&] { return any() & any(); };
  const auto one_of = [&](word count) { return scramble(~salt + random.next() % count); };
  const auto close_together = [&] { return largest / 3 + (any() >> bits / 4); };
  const auto rising = [&](word place) {
    const word gap = largest / size;
    return gap == 0 ? place * (largest + 1) / size : place * gap + random.next() % gap;
  };
  // Each run spans all values, and how they interleave is random.
  const auto in_runs = [&](word count) {
    const word place = i * count % size;
    return rising(place + random.next() % (size - place < count ? size - place : count));
  };
  switch (distribution) {
    case id("positions"): return i;
    case id("near one"): return real(exp(random.normal() / 500), bits);

    case id("uniform"): return any();
    case id("normal"): return real(random.normal(), bits);
    case id("log-normal"): return real(exp(2 * random.normal()), bits);
    case id("[0, 1)"):
      return real(bits == 32 ? ldexp(double(random.next() >> 40), -24) : random.unit(), bits);
    case id("Zipf"): return static_cast<word>(exp2((bits < 24 ? bits : 24) * random.unit()));
    case id("2 distinct"): return one_of(2);
    case id("1,000 distinct"): return one_of(1000);
    case id("a million distinct"): return one_of(1000000);
    case id("AND of four"): return and_of_two() & and_of_two();
    case id("small numbers"): return random.next() >> 44;
    case id("timestamps"): return timestamp(random, bits);
    case id("nearly sorted"): return random.next() % 100 == 0 ? any() : rising(i);
    case id("half one key"): return random.next() % 2 == 0 ? one_of(1) : any();
    case id("Morton codes"): return morton_code(random, generator{one_of(64)}, bits);
    case id("tile and depth"): return tile_and_depth(random);
    case id("half zero"): return real(fmax(random.normal(), 0.0), bits);
    case id("prices"): return real(rint(100 * exp(3 + random.normal())) / 100, bits);
    case id("particle cells"): return particle_cell(random, size);
    case id("graph edges"): return graph_edge(random, bits);

    case id("all equal"): return real(1, bits);
    case id("some NaN"): return real(random.next() % 10 == 0 ? NAN : random.normal(), bits);
    case id("mostly NaN"): return real(random.next() % 10 != 0 ? NAN : random.normal(), bits);

    case id("sorted"): return rising(i);
    case id("reversed"): return rising(size - 1 - i);
    case id("2 sorted runs"): return in_runs(2);
    case id("8 sorted runs"): return in_runs(8);
    case id("ten appended"): return i + 10 < size ? rising(i) : any();

    // Every 256th key is spread widely, and the rest lie close together.
    case id("comb"): return i % 256 == 0 ? any() : close_together();
    // Close together, but for some 64 keys that a sample misses.
    case id("outliers"): return random.next() % size < 64 ? any() : close_together() >> 4;
    case id("every scale"): return any() >> scramble(i + 1) % bits;
    // Clusters of about 3,000 keys that differ in their low 8 bits.
    case id("tight clusters"): return one_of(size / 3000 + 1) ^ (scramble(i + 1) & 255);
    // Each value some 20,000 times, which is just more than a block sorts.
    case id("long runs"): return one_of(size / 20000 + 1);
    // Each pair of bits is 0 or 3, and 0 three times in four.
    case id("fractal"): return (and_of_two() & 0x5555555555555555) * 3;
    // Rises every 1,024 keys, so a sample can be in step with it. It is not spread evenly.
    case id("sawtooth"): return (i % 1024 * (i % 1024)) << (bits - 20) | any() >> 20;
    default: return {};
  }
}

void fill_with_keys(sw::queue& q, const sw::any_view& keys, word distribution) {
  void* first = keys.data();
  const index_t size = keys.size();
  const auto bits = static_cast<int>(8 * keys.element_size());
  sw::for_each_index(q, {size}, [=] STRIDEWISE_HOST_DEVICE(index_t i) {
    const word key = key_at(distribution, i, size, bits).value_or(0);
    if (bits == 8) static_cast<std::uint8_t*>(first)[i] = key;
    if (bits == 16) static_cast<std::uint16_t*>(first)[i] = key;
    if (bits == 32) static_cast<std::uint32_t*>(first)[i] = key;
    if (bits == 64) static_cast<std::uint64_t*>(first)[i] = key;
  });
}

}  // namespace

/// `keys` are dense.
extern "C" failure generate(const context& on, const array& keys, const char* distribution) {
  return attempt([&] {
    if (!key_at(id(distribution), 0, 1, 64)) {
      throw sw::error{std::string{"there is no distribution "} + distribution};
    }
    fill_with_keys(*on.queue, view(keys), id(distribution));
  });
}

}  // namespace benchmarks
