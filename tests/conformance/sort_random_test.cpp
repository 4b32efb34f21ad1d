// Seeded random sorts against the oracle. A failure prints the seed that repeats it.

#include "support/trial.hpp"

#include <algorithm>
#include <cmath>

namespace {

SUITE_ON_EVERY_DEVICE(sort_random);

class trial_maker {
 public:
  explicit trial_maker(std::uint64_t seed) : random_(seed) {}

  index_t below(index_t limit) { return static_cast<index_t>(random_() % limit); }

  /// Small sizes are as likely as large ones.
  index_t size_up_to(index_t limit) {
    const double fraction = std::uniform_real_distribution{}(random_);
    return static_cast<index_t>(std::pow(static_cast<double>(limit), fraction));
  }

  trial make(const std::vector<index_t>& shape) {
    const sw::dtype type = key_types[below(key_types.size())];
    trial made;
    const auto add = [&](sw::element_format format, const std::vector<index_t>& extents) {
      return made.memory.add(format, extents, random_spacing(random_, format.size()));
    };
    made.keys = add(type, shape);
    fill_keys(made.memory.on_host(made.keys), static_cast<pattern>(below(pattern_count)), random_);
    made.options = options_for(type, static_cast<index_t>(shape.size()));

    const index_t call = below(6);
    if (call == 1 || call == 3) made.sorted = below(4) == 0 ? made.keys : add(type, shape);
    if (call == 2 || call == 3) {
      constexpr std::array index_types{sw::dtype::int32, sw::dtype::uint32, sw::dtype::int64,
                                       sw::dtype::uint64};
      made.indices = add(index_types[below(4)], shape);
    }
    if (call >= 4) {
      constexpr std::array value_sizes{1, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 8, 9, 12, 16, 40};
      std::vector<index_t> extents = shape;
      if (below(6) == 0) extents.push_back(below(4));
      made.values = add({sw::dtype::opaque, value_sizes[below(value_sizes.size())]}, extents);
      const index_t room = made.values->format.size() - size_of(type);
      if (room >= 0 && extents.back() > 0 && below(4) == 0) {
        made.keys.offset = made.values->offset + below(room + 1);
        std::copy_n(made.values->strides.begin(), shape.size(), made.keys.strides.begin());
        fill_keys(made.memory.on_host(made.keys), static_cast<pattern>(below(pattern_count)),
                  random_);
      }
    }
    return made;
  }

 private:
  sw::sort_options options_for(sw::dtype type, index_t rank) {
    sw::sort_options options;
    options.axis = static_cast<int>(below(2 * rank) - rank);
    options.order = below(2) == 0 ? sw::order::ascending : sw::order::descending;
    options.nans = below(2) == 0 ? sw::nan_position::last : sw::nan_position::first;
    if (is_unsigned(type) && below(3) == 0) {
      options.bits.end = static_cast<int>(below(8 * size_of(type) + 1));
      options.bits.begin = static_cast<int>(below(options.bits.end + 1));
    }
    return options;
  }

  std::mt19937_64 random_;
};

TEST_P(sort_random, short_lanes) {
  for (int seed = 0; seed < 600; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({maker.size_up_to(16000)}).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_random, few_rounds) {
  for (int seed = 1000; seed < 1060; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({8000 + maker.below(50000)}).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_random, long_lanes) {
  for (int seed = 2000; seed < 2200; ++seed) {
    trial_maker maker(seed);
    ASSERT_TRUE(maker.make({8000 * maker.size_up_to(60) + maker.below(8000)}).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_random, sizes_where_the_method_changes) {
  for (int seed = 3000; const index_t size : edge_sizes()) {
    for (int repeat = 0; repeat < 12; ++repeat, ++seed) {
      ASSERT_TRUE(trial_maker(seed).make({size}).matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_random, many_lanes) {
  for (int seed = 4000; seed < 4150; ++seed) {
    trial_maker maker(seed);
    std::vector<index_t> shape(2 + maker.below(3));
    for (index_t& extent : shape) extent = 1 + maker.below(4);
    shape[maker.below(static_cast<index_t>(shape.size()))] =
        maker.size_up_to(200) * maker.size_up_to(200);
    ASSERT_TRUE(maker.make(shape).matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_random, several_long_lanes) {
  for (int seed = 5000; seed < 5030; ++seed) {
    trial_maker maker(seed);
    trial made = maker.make({2, 16000 + maker.below(20000), 1 + maker.below(3)});
    made.options.axis = 1;
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

/// Long enough that even uniform keys are partitioned twice on a GPU.
void check_every_pattern(sw::queue& q, sw::dtype type, index_t size, bool with_indices) {
  for (int kind = 0; kind < pattern_count; ++kind) {
    std::mt19937_64 random(kind);
    trial made;
    made.keys = made.memory.add(type, {size});
    if (with_indices) {
      made.sorted = made.keys;
      made.indices = made.memory.add(sw::dtype::int32, {size});
    }
    fill_keys(made.memory.on_host(made.keys), static_cast<pattern>(kind), random);
    ASSERT_TRUE(made.matches_oracle(q)) << "pattern " << kind;
  }
}

TEST_P(sort_random, millions_of_uint32) {
  check_every_pattern(q(), sw::dtype::uint32, 4200001, false);
}
TEST_P(sort_random, millions_of_int64) {
  check_every_pattern(q(), sw::dtype::int64, 2300001, false);
}
TEST_P(sort_random, millions_of_int32_with_indices) {
  check_every_pattern(q(), sw::dtype::int32, 2300001, true);
}
TEST_P(sort_random, millions_of_uint64_with_indices) {
  check_every_pattern(q(), sw::dtype::uint64, 2300001, true);
}

}  // namespace
