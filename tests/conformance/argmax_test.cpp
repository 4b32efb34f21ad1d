#include "support/image.hpp"

#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

namespace {

SUITE_ON_EVERY_DEVICE(argmax);

template <class T>
T read(const std::byte* place) {
  T value;
  std::memcpy(static_cast<void*>(&value), place, sizeof(T));
  return value;
}

/// NumPy's loop.
template <class T>
std::int64_t first_best(const std::vector<std::byte*>& lane, bool greatest) {
  const auto parts = [&](std::int64_t i) {
    const std::complex<double> key(read<T>(lane[i]));
    return std::pair{key.real(), key.imag()};
  };
  std::int64_t best = 0;
  for (std::int64_t i = 0; i < std::ssize(lane); ++i) {
    if (std::isnan(parts(i).first) || std::isnan(parts(i).second)) return i;
    if (greatest ? parts(i) > parts(best) : parts(i) < parts(best)) best = i;
  }
  return best;
}

template <class T>
void write_expected(const sw::any_view& keys, const sw::any_view& indices, std::optional<int> axis,
                    bool greatest) {
  std::vector<int> order;
  for (int other = 0; other < keys.rank(); ++other) {
    if (other != axis) order.push_back(other);
  }
  if (axis) order.push_back(*axis);
  const std::vector<std::byte*> all = elements_of(keys.permuted(order));
  const index_t length = axis ? keys.extent(*axis) : keys.size();
  for (auto lane = all.begin(); std::byte* const place : elements_of(indices)) {
    const std::int64_t position = first_best<T>({lane, lane + length}, greatest);
    std::memcpy(place, &position, indices.element_size());
    lane += length;
  }
}

/// Keys are drawn from `common`, and a few from `rare`.
template <class T>
void expect_numpys_positions(sw::queue& q, const std::vector<T>& common,
                             const std::vector<T>& rare) {
  for (int seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    const auto shape = random_shape(random, 1 + seed % 3, seed % 10 == 0 ? 300000 : 5000);
    std::optional<int> axis;
    std::vector<index_t> reduced;
    if (seed % 4 != 3) {
      axis = static_cast<int>(random() % shape.size());
      reduced = shape;
      reduced[*axis] = 1;
      if (random() % 2 == 0) reduced.erase(reduced.begin() + *axis);
    }
    image memory;
    const placement keys = memory.add_shuffled(sw::dtype_of_v<T>, shape, random);
    const placement indices =
        memory.add_shuffled(seed % 8 < 6 ? sw::dtype::int32 : sw::dtype::uint64, reduced, random);
    const index_t rarity = axis ? shape[*axis] : memory.on_host(keys).size();
    for (std::byte* const place : elements_of(memory.on_host(keys))) {
      const std::vector<T>& source = random() % rarity < 2 ? rare : common;
      std::memcpy(place, &source[random() % source.size()], sizeof(T));
    }
    const bool greatest = random() % 2 == 0;
    const auto work = [&](address base) {
      greatest ? sw::argmax(q, keys.in(base), indices.in(base), {axis})
               : sw::argmin(q, keys.in(base), indices.in(base), {axis});
    };
    const auto model = [&](address base) {
      write_expected<T>(keys.in(base), indices.in(base), axis, greatest);
    };
    ASSERT_TRUE(memory.same_after(q, work, model)) << "seed " << seed;
  }
}

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

TEST_P(argmax, of_ties_the_first_wins_in_any_layout) {
  expect_numpys_positions<std::int16_t>(q(), {-1, 0, 1}, {-32768, 32767, 5, -5});
}

TEST_P(argmax, the_first_nan_wins_and_zeros_tie) {
  expect_numpys_positions<float>(q(), {0.0F, -0.0F}, {nan, -nan, infinity, -infinity, 1, -1});
}

TEST_P(argmax, all_complex_nans_tie) {
  expect_numpys_positions<std::complex<float>>(
      q(), {{0, 1}, {0, -1}}, {{nan, 1}, {nan, 2}, {1, nan}, {infinity, -infinity}});
  const auto wide =
      upload<std::complex<double>>({{HUGE_VAL, HUGE_VAL}, {0, nan}, {nan, nan}, {nan, 0}});
  sw::array<int> position{q(), 1};
  sw::argmax(q(), wide, position);
  EXPECT_THAT(download(position), testing::ElementsAre(1));
}

TEST_P(argmax, the_output_may_lie_in_the_keys) {
  std::vector<int> host(100000);
  host[77777] = 1;
  auto keys = upload(host);
  sw::argmax(q(), keys, keys.view().slice(0, 77777, 77778));
  host[77777] = 77777;
  EXPECT_EQ(download(keys), host);
}

TEST_P(argmax, refuses_empty_lanes_and_wrong_outputs) {
  const sw::array<float, 2> none{q(), {3, 0}};
  sw::array<int> three{q(), 3};
  EXPECT_THAT([&] { sw::argmin(q(), none, three, {.axis = 1}); },
              refuses("argmin: keys has shape (3, 0), but a lane needs at least one key"));
  EXPECT_THAT([&] { sw::argmax(q(), none, three); }, refuses("it must have one element"));
  EXPECT_THAT([&] { sw::argmax(q(), none, three, {.axis = 0}); },
              refuses("it must have (0,) or (1, 0)"));
  EXPECT_THAT([&] { sw::argmax(q(), none, three, {.axis = 2}); },
              refuses<sw::axis_error>("axis 2"));
  const sw::any_view floats = sw::any_view{three}.as(sw::dtype::float32);
  EXPECT_THAT([&] { sw::argmax(q(), none, floats, {.axis = 1}); },
              refuses<sw::type_error>("must be a 32- or 64-bit integer"));
}

}  // namespace
