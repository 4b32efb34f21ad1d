#include "support/numbers.hpp"

#include <string>

namespace {

using sw::dtype;
using sw::op;

/// Views of one shape, in random layouts.
struct trial {
  trial(const arithmetic_case& types, const std::vector<index_t>& shape, std::mt19937_64& random)
      : operation(types.operation), from(memory.add_shuffled(types.from, shape, random)) {
    fill_numbers(memory.on_host(from), operation, random);
    if (operation != op::product && random() % 8 == 0) from.strides[random() % shape.size()] = 0;
    label = testing::PrintToString(shape) + " from " + std::string{name_of(types.from)} + " to " +
            std::string{name_of(types.to)} + ", operation " +
            std::to_string(static_cast<int>(operation));
  }

  testing::AssertionResult reduces(sw::queue& q, const placement& to, std::optional<int> axis,
                                   bool omit_axis) const {
    const auto work = [&](address base) {
      sw::reduce(q, from.in(base), omit_axis ? to.in(base).at(axis.value_or(0), 0) : to.in(base),
                 operation, {axis});
      normalise(q, to.in(base));
    };
    const auto model = [&](address base) {
      reduce_with_oracle(from.in(base), to.in(base), operation, axis);
    };
    return memory.same_after(q, work, model)
           << ": reduce " << label << ", axis " << axis.value_or(-1);
  }

  testing::AssertionResult scans(sw::queue& q, const placement& to,
                                 sw::scan_options options) const {
    const auto work = [&](address base) {
      sw::scan(q, from.in(base), to.in(base), operation, options);
      normalise(q, to.in(base));
    };
    const auto model = [&](address base) {
      scan_with_oracle(from.in(base), to.in(base), operation, options);
    };
    return memory.same_after(q, work, model)
           << ": scan " << label << ", axis " << options.axis.value_or(-1);
  }

  op operation;
  image memory;
  placement from;
  std::string label;
};

class arithmetic_random : public on_device {
 protected:
  /// Reduces and scans along `axis`, and reduces everything, into random layouts.
  void check(const arithmetic_case& types, const std::vector<index_t>& shape, int axis) {
    trial made{types, shape, random_};
    std::vector<index_t> reduced = shape;
    reduced[axis] = 1;
    const placement results = made.memory.add_shuffled(types.to, reduced, random_);
    ASSERT_TRUE(made.reduces(q(), results, axis, coin()));
    const placement result =
        made.memory.add_shuffled(types.to, std::vector<index_t>(shape.size(), 1), random_);
    ASSERT_TRUE(made.reduces(q(), result, {}, coin()));
    ASSERT_TRUE(
        made.scans(q(), made.memory.add_shuffled(types.to, shape, random_), {axis, coin()}));
  }

  void check_random_shape(const arithmetic_case& types, index_t most) {
    const int rank = 1 + static_cast<int>(random_() % 4);
    const auto shape = random_shape(random_, rank, most);
    check(types, shape, static_cast<int>(random_() % rank));
  }

  bool coin() { return random_() % 2 == 0; }

  std::mt19937_64 random_{1};
};
INSTANTIATE_TEST_SUITE_P(, arithmetic_random, every_device(), device_label);

TEST_P(arithmetic_random, every_operation_and_type) {
  for (const arithmetic_case& types : arithmetic_cases()) {
    for (const index_t most : {10, 300, 3000, 30000}) {
      ASSERT_NO_FATAL_FAILURE(check_random_shape(types, most));
    }
    ASSERT_NO_FATAL_FAILURE(check(types, {20000}, 0));
  }
}

TEST_P(arithmetic_random, shapes_across_the_edges_of_tiles) {
  const auto cases = arithmetic_cases();
  for (int repeat = 0; repeat < 150; ++repeat) {
    const arithmetic_case sum{op::sum, dtype::int32, coin() ? dtype::int32 : dtype::int64};
    ASSERT_NO_FATAL_FAILURE(
        check_random_shape(coin() ? sum : cases[random_() % cases.size()], 200000));
  }
}

TEST_P(arithmetic_random, lanes_of_every_length_near_a_power_of_two) {
  for (index_t power = 2; power <= 16384; power *= 2) {
    for (const index_t length : {power - 1, power, power + 1}) {
      for (const index_t lanes : {index_t{1}, index_t{3}, 70000 / length}) {
        ASSERT_NO_FATAL_FAILURE(
            check({op::sum, dtype::float32, dtype::float32}, {lanes, length}, 1));
      }
    }
  }
}

TEST_P(arithmetic_random, long_lanes_make_trees_of_several_levels) {
  for (const arithmetic_case& types : {arithmetic_case{op::sum, dtype::uint8, dtype::uint8},
                                       {op::max, dtype::int16, dtype::int64},
                                       {op::sum, dtype::complex128, dtype::complex128}}) {
    ASSERT_NO_FATAL_FAILURE(check(types, {(4 << 20) / size_of(types.from) + 77}, 0));
    ASSERT_NO_FATAL_FAILURE(check(types, {17000, 35}, 0));
  }
}

TEST_P(arithmetic_random, many_short_axes) {
  for (int axis = 0; axis < 16; axis += 3) {
    ASSERT_NO_FATAL_FAILURE(
        check({op::sum, dtype::int16, dtype::int16}, std::vector<index_t>(16, 2), axis));
  }
}

TEST_P(arithmetic_random, an_output_may_overlap_its_input) {
  for (int repeat = 0; repeat < 40; ++repeat) {
    const index_t side = random_shape(random_, 1, 300).front();
    const std::vector<index_t> shape =
        repeat % 4 == 0 ? std::vector<index_t>{1, side * side} : std::vector{side, side};
    trial made{{op::product, dtype::uint32, dtype::uint32}, shape, random_};
    placement to = made.from;
    ASSERT_TRUE(made.scans(q(), to, {1, coin()}));
    to.offset += static_cast<index_t>(random_() % 17) - 8;
    ASSERT_TRUE(made.scans(q(), to, {1, coin()}));
    if (shape[0] == shape[1]) std::swap(to.strides[0], to.strides[1]);
    to.extents[1] = 1;
    ASSERT_TRUE(made.reduces(q(), to, 1, coin()));
  }
}

TEST_P(arithmetic_random, every_16_bit_float_is_widened_and_rounded_rightly) {
  for (const dtype type : {dtype::float16, dtype::bfloat16}) {
    for (const dtype wide : {type, dtype::float32}) {
      trial made{{op::product, type, wide}, {65536, 2}, random_};
      const auto pairs = made.memory.on_host(made.from);
      for (int i = 0; std::byte* element : elements_of(pairs)) {
        // Each number is multiplied by one from 1 to 2, which `float` does exactly.
        const auto factor =
            type == dtype::float16 ? 0x3c00 + random_() % 0x400 : 0x3f80 + random_() % 0x80;
        sw::byte_ptr{element}.store(static_cast<std::uint16_t>(i % 2 == 0 ? i / 2 : factor));
        ++i;
      }
      ASSERT_TRUE(made.scans(q(), made.memory.add(wide, {65536, 2}), {1}));
    }
  }
}

}  // namespace
