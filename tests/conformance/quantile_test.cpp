#include "support/quantile_oracle.hpp"
#include "support/selections.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;
using enum sw::quantile_method;
using enum sw::dtype;

SUITE_ON_EVERY_DEVICE(quantile);

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// What a test fixes about a call. The rest is random.
struct request {
  std::vector<index_t> shape;
  std::vector<int> axes;  ///< Ascending.
  std::optional<sw::dtype> type{};
  std::optional<pattern> keys{};
  std::optional<index_t> fraction_count{};
  bool shuffled = false;
};

/// One call, laid out in an image.
class quantile_trial {
 public:
  quantile_trial(const request& wanted, std::uint64_t seed) : maker_(seed), axes_(wanted.axes) {
    const sw::dtype type = wanted.type.value_or(maker_.one_of(key_types));
    options = {
        .axis = axes_,
        .method = maker_.one_of(std::array{linear, linear, lower, higher, nearest, midpoint}),
        .skip_nans = maker_.below(3) != 0};
    choose_fractions(wanted.fraction_count.value_or(maker_.size_up_to(12)));
    keys = add(type, wanted.shape, wanted.shuffled);
    results = add(any_result_type(type), any_result_shape(), wanted.shuffled);
    fill_keys(memory.on_host(keys),
              wanted.keys.value_or(static_cast<pattern>(maker_.below(pattern_count))),
              maker_.random);
  }

  testing::AssertionResult matches_oracle(sw::queue& q) const {
    const auto work = [&](address base) {
      sw::quantile(q, keys.in(base), fractions, results.in(base), options);
      q.wait();
    };
    const auto model = [&](address base) {
      std::vector<int> order(keys.extents.size());
      std::iota(order.begin(), order.end(), 0);
      std::stable_partition(order.begin(), order.end(), [&](int axis) { return !is_joined(axis); });
      quantile_with_oracle(keys.in(base).permuted(order), fractions, results.in(base),
                           options.method, options.skip_nans);
    };
    using testing::PrintToString;
    return memory.same_after(q, work, model)
           << "\n  " << name_of(keys.format.dtype()) << PrintToString(keys.extents) << ", strides "
           << PrintToString(keys.strides) << ", axes " << PrintToString(axes_) << ", to "
           << name_of(results.format.dtype()) << " at " << results.offset << ", strides "
           << PrintToString(results.strides) << ", method " << static_cast<int>(options.method)
           << (options.skip_nans ? ", no NaNs, " : ", ") << PrintToString(fractions) << "\n";
  }

  image memory;
  placement keys{uint8, 0, {}, {}};
  placement results{uint8, 0, {}, {}};
  std::vector<double> fractions;
  sw::quantile_options options;

 private:
  bool is_joined(int axis) const { return std::ranges::count(axes_, axis) > 0; }

  placement add(sw::dtype type, const std::vector<index_t>& extents, bool shuffled) {
    if (shuffled) return memory.add_shuffled(type, extents, maker_.random);
    if (usual_layout(maker_) == arrangement::dense) return memory.add(type, extents);
    return memory.add(type, extents, random_spacing(maker_.random, size_of(type)));
  }

  /// With repeats, ends, and neighbours that need the same keys.
  void choose_fractions(index_t count) {
    for (double last = 0.5; std::ssize(fractions) < count; fractions.push_back(last)) {
      const double any = std::uniform_real_distribution{}(maker_.random);
      const double eighth = static_cast<double>(maker_.below(9)) / 8;
      last = maker_.one_of(std::array{any, any, any, eighth, eighth, last, last * 0.9999});
    }
  }

  sw::dtype any_result_type(sw::dtype type) {
    if (type == time64) return type;
    const bool interpolates = options.method == linear || options.method == midpoint;
    const sw::dtype usual = interpolates && fields_of(type).exponent == 0 ? float64 : type;
    return maker_.below(4) != 0 ? usual
                                : maker_.one_of(std::array{float16, bfloat16, float32, float64});
  }

  std::vector<index_t> any_result_shape() {
    const bool keeps_axes = maker_.below(2) == 0;
    std::vector shape{std::ssize(fractions)};
    for (int axis = 0; axis < std::ssize(keys.extents); ++axis) {
      if (!is_joined(axis) || keeps_axes) shape.push_back(is_joined(axis) ? 1 : keys.extents[axis]);
    }
    return shape;
  }

  trial_maker maker_;
  std::vector<int> axes_;
};

TEST_P(quantile, each_method_gives_what_numpy_gives) {
  auto keys = upload<int>({40, 10, 80, 20});
  sw::array<double> results{q(), 5};
  const auto by = [&](sw::quantile_method method) {
    sw::quantile(q(), keys, {1, 0.5, 0.25, 0, 0.75}, results, {.method = method});
    return download(results);
  };
  EXPECT_THAT(by(linear), ElementsAre(80, 30, 17.5, 10, 50));
  EXPECT_THAT(by(lower), ElementsAre(80, 20, 10, 10, 40));
  EXPECT_THAT(by(higher), ElementsAre(80, 40, 20, 10, 80));
  EXPECT_THAT(by(nearest), ElementsAre(80, 40, 20, 10, 40));
  EXPECT_THAT(by(midpoint), ElementsAre(80, 30, 15, 10, 60));
}

TEST_P(quantile, a_median_is_of_all_axes_unless_some_are_named) {
  auto numbers = upload<float>({1, 9, 2, 7, 4, 3});
  const auto table = numbers.view().reshaped({2, 3});
  sw::array<float> results{q(), 3};
  sw::median(q(), table, results, {.axis = 0});
  EXPECT_THAT(download(results), ElementsAre(4, 6.5, 2.5));
  sw::median(q(), table, results.view().slice(0, 0, 2).reshaped({2, 1}), {.axis = -1});
  sw::median(q(), table, results.view().at(0, 2));
  EXPECT_THAT(download(results), ElementsAre(2, 4, 3.5));
}

TEST_P(quantile, a_nan_spoils_its_lane_unless_it_is_skipped) {
  auto numbers = upload<float>({1, nan, 2, 5, 6, 4, nan, -nan, nan});
  const auto rows = numbers.view().reshaped({3, 3});
  sw::array<float> results{q(), 3};
  sw::median(q(), rows, results, {.axis = 1});
  EXPECT_THAT(download(results), ElementsAre(IsNan(), 5, IsNan()));
  sw::median(q(), rows, results, {.axis = 1, .skip_nans = true});
  EXPECT_THAT(download(results), ElementsAre(1.5, 5, IsNan()));
}

TEST_P(quantile, an_infinite_end_wins_and_the_greatest_numbers_do_not_overflow) {
  const double most = std::numeric_limits<double>::max();
  auto numbers = upload<double>({1, infinity, -infinity, 1, -infinity, infinity, -most, most});
  sw::array<double> results{q(), 4};
  sw::quantile(q(), numbers.view().reshaped({4, 2}), 0.5, results, {.axis = 1});
  EXPECT_THAT(download(results), ElementsAre(infinity, -infinity, IsNan(), 0));
}

TEST_P(quantile, empty_lanes_give_nans_and_empty_results_nothing) {
  auto numbers = upload<int>({1, 2, 3});
  const auto table = numbers.view().reshaped({3, 1});
  auto results = upload<float>({7, 7, 7});
  sw::median(q(), table.slice(0, 0, 0), results.view().slice(0, 0, 0), {.axis = 1});
  sw::quantile(q(), table, std::vector<double>{}, results.view().slice(0, 0, 0));
  EXPECT_THAT(download(results), Each(7));
  sw::median(q(), table.slice(1, 0, 0), results, {.axis = 1});
  EXPECT_THAT(download(results), Each(IsNan()));
}

TEST_P(quantile, rows_and_columns_where_the_method_changes) {
  for (int seed = 0; const auto& [shape, axis] : selection_shapes()) {
    ASSERT_TRUE(quantile_trial({shape, {axis}}, ++seed).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(quantile, every_type_in_every_pattern) {
  for (int seed = 1000; const sw::dtype type : key_types) {
    for (int kind = 0; kind < pattern_count; ++kind) {
      trial_maker maker(++seed);
      const index_t length = 100 * maker.size_up_to(900) + maker.below(100);
      const index_t count = 1 + maker.below(1 + 5000 / length);
      const quantile_trial made{{{count, length}, {1}, type, static_cast<pattern>(kind)},
                                maker.random()};
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(quantile, any_number_of_fractions) {
  for (int seed = 2000; const index_t count : {1, 2, 8, 9, 15, 16, 17, 32, 33, 64, 65, 130}) {
    for (const index_t length : {1, 16, 700, 5000, 70001}) {
      const request wanted{
          .shape = {length, 1 + 9000 / length % 40}, .axes = {0}, .fraction_count = count};
      ASSERT_TRUE(quantile_trial(wanted, ++seed).matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(quantile, lanes_have_any_share_of_nans) {
  for (int seed = 3000; const index_t length : {7, 32, 200, 1500, 9000, 70001}) {
    for (const int axis : {0, 1}) {
      const index_t count = length < 9000 ? 35 : 5;
      std::vector<index_t> shape(2, count);
      shape[axis] = length;
      quantile_trial made{{shape, {axis}, float32, pattern::normal_reals},
                          static_cast<unsigned>(++seed)};
      std::mt19937_64 random(seed);
      const std::array shares{length, index_t{1}, length - 1, index_t{0}, length / 3};
      for (index_t lane = 0; lane < count; ++lane) {
        auto keys = elements_of(made.memory.on_host(made.keys).at(1 - axis, lane));
        std::ranges::shuffle(keys, random);
        keys.resize(shares[lane % 5]);
        for (std::byte* key : keys) std::memcpy(key, &nan, sizeof nan);
      }
      for (const bool skips : {false, true}) {
        made.options.skip_nans = skips;
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(quantile, the_two_middle_keys_may_lie_far_apart) {
  for (const index_t length : {30, 1000, 5000, 300000}) {
    for (const index_t spread : {1, 1000}) {
      std::vector<int> host(length);
      for (index_t i = 0; i < length; ++i) {
        host[i] = static_cast<int>(i % 2 == 0 ? -7 - i / 2 % spread : (1 << 30) + i / 2 % spread);
      }
      sw::array<double> result{q(), 1};
      sw::median(q(), upload(host), result);
      EXPECT_THAT(download(result), ElementsAre(((1 << 30) - 7) / 2.0)) << length;
    }
  }
}

TEST_P(quantile, any_axes_of_any_layout) {
  for (int seed = 4000; seed < 4200; ++seed) {
    std::mt19937_64 random(seed);
    request wanted{
        .shape = random_shape(random, 1 + seed % 4, 20000), .axes = {}, .shuffled = true};
    for (int axis = 0; axis < std::ssize(wanted.shape); ++axis) {
      if (random() % 5 < 3) wanted.axes.push_back(axis);
    }
    quantile_trial made{wanted, random()};
    std::ranges::shuffle(wanted.axes, random);
    made.options.axis = wanted.axes;
    if (seed % 5 == 0) made.keys.strides[random() % wanted.shape.size()] = 0;
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(quantile, lanes_of_millions) {
  const std::vector<request> requests{{{3000001}, {0}, float32, pattern::normal_reals, 1},
                                      {{1100000}, {0}, float64, pattern::tight_clusters, 16},
                                      {{1048576}, {0}, int32, pattern::rare_outliers, 3},
                                      {{1200000}, {0}, uint16, pattern::uniform, 9},
                                      {{1048577}, {0}, uint32, pattern::ascending, 9}};
  for (int seed = 5000; const request& wanted : requests) {
    quantile_trial made(wanted, ++seed);
    made.options.skip_nans = true;
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(quantile, results_over_the_keys_see_them_read_first) {
  for (int seed = 6000; const index_t length : {20, 5000, 70001}) {
    quantile_trial made({{3, length}, {1}, float32, pattern::normal_reals, 2}, ++seed);
    // Each lane's results land on the keys of another lane.
    const std::vector<index_t>& strides = made.keys.strides;
    made.results = {float32, made.keys.offset + 2 * strides[0], {2, 3}, {strides[1], -strides[0]}};
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(quantile, bad_arguments_are_refused_and_nothing_is_written) {
  auto numbers = upload(std::vector<std::int64_t>(6));
  auto outputs = upload(std::vector(8, 9.0));
  const auto keys_of = [&](sw::dtype type) { return view_at(start_of(numbers), type, {2, 3}); };
  const auto output = [&](const std::vector<index_t>& shape, sw::dtype type = float64) {
    return view_at(start_of(outputs), type, shape);
  };
  const auto call = [&](const sw::any_view& keys, const sw::fractions& wanted,
                        const sw::any_view& results, const sw::quantile_options& options = {1}) {
    return [=, this] { sw::quantile(q(), keys, wanted, results, options); };
  };
  const sw::any_view keys = keys_of(int32);
  const sw::any_view results = output({2});
  EXPECT_THAT(call(keys, 1.5, results), refuses("quantile: q is 1.5 but must be from 0 to 1"));
  EXPECT_THAT(call(keys, {0.5, -0.1}, output({2, 2})), refuses("q is -0.1"));
  EXPECT_THAT(call(keys, nan, results), refuses("q is nan"));
  EXPECT_THAT(call(keys, 0.5, results, {1, sw::quantile_method{9}}), refuses("method is 9"));
  EXPECT_THAT(call(keys, 0.5, results, {2}), refuses<sw::axis_error>("axis 2 is out of range"));
  EXPECT_THAT(call(keys, 0.5, results, {{1, -1}}), refuses("axis 1 is given twice"));
  EXPECT_THAT(call(keys, 0.5, output({3})), refuses("results has shape (3"));
  EXPECT_THAT(call(keys, {0.5}, results), refuses("must have (1, 2)"));
  EXPECT_THAT(call(keys, 0.5, output({2}, int32)), refuses<sw::type_error>("must be float64"));
  EXPECT_THAT(call(keys, 0.5, output({2}, int64), {1, lower}),
              refuses<sw::type_error>("must be int32 or a real type"));
  EXPECT_THAT(call(keys_of(time64), 0.5, results), refuses<sw::type_error>("must be time64"));
  EXPECT_THAT(call(keys_of(complex64), 0.5, results), refuses<sw::type_error>("no quantiles"));
  EXPECT_THAT(call(keys.slice(1, 0, 0), 0.5, output({2}, int32), {1, lower}),
              refuses("an empty lane gives NaN"));
  EXPECT_THAT(call(keys, 0.5, output({1}).broadcast({2})), refuses("overlap"));
  EXPECT_THAT([&] { sw::median(q(), keys, results); }, refuses("median: results has shape"));
  EXPECT_THAT(download(outputs), Each(9));
}

}  // namespace
