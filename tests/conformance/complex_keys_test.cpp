#include "support/hard_cases.hpp"

#include <cmath>
#include <complex>
#include <limits>

namespace {

using testing::ElementsAre;
using enum arrangement;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr sw::order descending = sw::order::descending;
constexpr sw::nan_position first = sw::nan_position::first;

class sort_complex : public on_device {
 protected:
  /// The same in both precisions.
  std::vector<int> order_of(const std::vector<std::complex<float>>& keys,
                            const sw::sort_options& options = {}) {
    auto narrow = upload(keys);
    auto wide = upload(std::vector<std::complex<double>>(keys.begin(), keys.end()));
    sw::array<int, 2> indices{q(), {2, keys.size()}};
    sw::argsort(q(), narrow, indices.view().row(0), options);
    sw::argsort(q(), wide, indices.view().row(1), options);
    EXPECT_EQ(download(indices.view().row(0)), download(indices.view().row(1)));
    return download(indices.view().row(0));
  }
};

INSTANTIATE_TEST_SUITE_P(, sort_complex, every_device(), device_label);

TEST_P(sort_complex, the_order_is_numpys) {
  EXPECT_THAT(order_of({{nan, 0}, {2, 1}, {1, nan}, {2, -1}, {1, 5}}), ElementsAre(4, 3, 1, 2, 0));
}

TEST_P(sort_complex, three_classes_of_nan_keep_their_places_in_either_direction) {
  const std::vector<std::complex<float>> keys{{nan, nan}, {nan, 2},  {2, nan},    {infinity, 0},
                                              {-nan, 1},  {1, -nan}, {-nan, nan}, {1, infinity}};
  EXPECT_THAT(order_of(keys), ElementsAre(7, 3, 5, 2, 4, 1, 0, 6));
  EXPECT_THAT(order_of(keys, {.order = descending}), ElementsAre(3, 7, 2, 5, 1, 4, 0, 6));
  EXPECT_THAT(order_of(keys, {.nans = first}), ElementsAre(0, 6, 4, 1, 5, 2, 7, 3));
  EXPECT_THAT(order_of(keys, {.order = descending, .nans = first}),
              ElementsAre(0, 6, 1, 4, 2, 5, 3, 7));
}

TEST_P(sort_complex, zeros_tie_in_both_parts) {
  const std::vector<std::complex<float>> keys{
      {-0.0F, 2}, {0, 0}, {0, 1}, {-0.0F, -0.0F}, {0, -0.0F}};
  EXPECT_THAT(order_of(keys), ElementsAre(1, 3, 4, 2, 0));
  EXPECT_THAT(order_of(keys, {.order = descending}), ElementsAre(0, 2, 1, 3, 4));
}

TEST_P(sort_complex, keys_alone_keep_tied_zeros_in_input_order) {
  auto keys = upload<std::complex<float>>({{1, 0}, {0, 0}, {-0.0F, 0}, {0, 0}});
  sw::sort(q(), keys);
  std::vector<bool> signs;
  for (const std::complex<float> key : download(keys)) signs.push_back(std::signbit(key.real()));
  EXPECT_THAT(signs, ElementsAre(false, true, false, false));
}

TEST_P(sort_complex, a_bit_range_is_refused) {
  auto keys = upload<std::complex<float>>({2, 1});
  EXPECT_THAT([&] { sw::sort(q(), keys, {.bits = {0, 8}}); }, refuses("needs unsigned keys"));
  EXPECT_THAT(download(keys), ElementsAre(2.0F, 1.0F));
}

TEST_P(sort_complex, special_values_where_the_method_changes) {
  for (int seed = 0; const index_t size : edge_sizes()) {
    for (const sw::dtype type : complex_types) {
      const trial made =
          trial_maker(++seed).make({size}, {.type = type, .keys = pattern::specials});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_complex, random_shapes_and_layouts) {
  for (int seed = 1000; seed < 1200; ++seed) {
    trial_maker maker(seed);
    const auto shape = random_shape(maker.random, 1 + seed % 3, 20000);
    recipe wanted{.type = maker.one_of(complex_types), .layout = maker.any_layout()};
    if (seed % 4 == 0) wanted.keys = pattern::specials;
    ASSERT_TRUE(maker.make(shape, wanted).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_complex, long_lanes_and_many_lanes) {
  for (int seed = 2000; const sw::dtype type : complex_types) {
    for (const auto& shape : {std::vector<index_t>{400001, 1}, std::vector<index_t>{520, 331}}) {
      const trial made =
          trial_maker(++seed).make(shape, {.type = type, .keys = pattern::half_equal, .axis = 0});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_complex, an_output_over_the_keys_sees_them_read_first) {
  for (int seed = 3000; const index_t size : {5, 700, 20000}) {
    for (const bool as_indices : {false, true}) {
      trial made = trial_maker(++seed).make(
          {size + 1}, {sort_kind::sort, sw::dtype::complex64, pattern::specials, 0, dense});
      made.keys.extents = {size};
      placement output = made.keys;
      output.offset += 4;
      if (as_indices) output.format = sw::dtype::int32;
      (as_indices ? made.indices : made.sorted) = output;
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_complex, scratch_is_taken_before_anything_is_written) {
  trial_maker maker(1);
  for (const sort_kind call : five_sorts) {
    const trial made = maker.make({20000}, {.call = call, .type = maker.one_of(complex_types)});
    EXPECT_TRUE(made.takes_scratch_before_it_writes(q().device()));
  }
}

template <class Key>
void check_sorter(sw::device device, index_t max_size) {
  const auto allocator = std::make_shared<recording_allocator>(device);
  sw::queue q{device, allocator};
  sw::radix_sorter<Key, std::array<char, 20>> sorter{q, max_size};
  trial_maker maker(max_size);
  for (int repeat = 0; repeat < 8; ++repeat) {
    const index_t size = repeat < 6 ? max_size : maker.below(max_size);
    const sort_kind call = repeat % 2 == 0 ? sort_kind::sort : sort_kind::sort_by_key;
    const trial made =
        maker.make({size}, {.call = call, .type = sw::dtype_of_v<Key>, .value_size = 20});
    ASSERT_TRUE(made.matches_oracle(q, [&](address base) {
      const sort_views views = made.in(base);
      views.values ? sorter.sort(views.keys, *views.values, made.options)
                   : sorter.sort(views.keys, made.options);
    })) << repeat;
  }
  EXPECT_THAT(allocator->requests, ElementsAre(sorter.scratch_bytes()));
}

TEST_P(sort_complex, a_sorter_never_allocates_again) {
  for (const index_t max_size : {1, 100, 20000}) {
    check_sorter<std::complex<float>>(q().device(), max_size);
    check_sorter<std::complex<double>>(q().device(), max_size);
  }
}

TEST_P(sort_complex, small_inputs_reach_every_method) {
  for (int seed = 4000; const sw::dtype type : complex_types) {
    for (const auto& shape : std::vector<std::vector<index_t>>{{7, 90}, {600, 3}, {9000, 1}}) {
      const trial made =
          trial_maker(++seed).make(shape, {.type = type, .keys = pattern::specials, .axis = 0});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
    const trial made = trial_maker(++seed).make_segments({3, 0, 40, 9000},
                                                         {.type = type, .keys = pattern::specials});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

}  // namespace
