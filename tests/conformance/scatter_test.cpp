// scatter and put_along_axis.

#include "support/numbers.hpp"
#include "support/scene.hpp"

#include <cstring>

namespace {

using sw::dtype;
using sw::op;
using testing::AssertionResult;
using testing::ElementsAre;

constexpr arithmetic_case float_sum{op::sum, dtype::float32, dtype::float32};

std::vector<index_t> read_positions(const sw::any_view& indices, index_t extent) {
  std::vector<index_t> found = read_integers(indices);
  for (index_t& index : found) index += index < 0 ? extent : 0;
  return found;
}

std::string out_of_range(const std::string& call, index_t index, index_t extent) {
  return call + ": indices holds " + std::to_string(index) +
         ", which is out of range for an axis of extent " + std::to_string(extent);
}

/// What a scatter writes to, and how often.
struct target {
  extent_list indices;
  index_t extent = 0;
  extent_list trailing{};
  spread how = spread::uniform;
  arrangement layout = arrangement::dense;
};

class scatter : public with_scenes {
 protected:
  /// Often `shape` itself, and otherwise one that broadcasts to it.
  extent_list broadcasting_to(extent_list shape, arrangement layout, bool keeps_rank = false) {
    if (layout == arrangement::dense || below(3) > 0) return shape;
    for (index_t& extent : shape) extent = coin() ? 1 : extent;
    if (!keeps_rank) shape.erase(shape.begin(), shape.begin() + below(std::ssize(shape) + 1));
    return shape;
  }

  placement add_indices(scene& views, const extent_list& shape, index_t extent, spread how) {
    placement indices = views.add_integers(
        "indices", as_indices(positions(product_of(shape), extent, how), extent), {}, shape);
    views.sometimes_broadcast(indices);
    return indices;
  }

  AssertionResult assigns(sw::element_format format, const target& wanted) {
    scene views{maker, wanted.layout};
    const extent_list shape = joined(wanted.indices, wanted.trailing);
    const placement from = views.add("from", format, broadcasting_to(shape, wanted.layout));
    const placement indices = add_indices(views, wanted.indices, wanted.extent, wanted.how);
    const placement to = views.add("to", format, joined({wanted.extent}, wanted.trailing));
    const auto work = [&](address at) { sw::scatter(q(), from.in(at), indices.in(at), to.in(at)); };
    const auto model = [&](address at) {
      const slices values{from.in(at).broadcast(shape), 0, indices.in(at).rank()};
      const slices rows{to.in(at), 0};
      for (index_t i = 0; const index_t position : read_positions(indices.in(at), wanted.extent)) {
        rows.assign(position, values, i++);
      }
    };
    return views.same_after(q(), work, model) << "scatter, spread " << static_cast<int>(wanted.how);
  }

  AssertionResult combines(const arithmetic_case& types, const target& wanted) {
    scene views{maker, wanted.layout};
    const op operation = types.operation;
    const extent_list shape = joined(wanted.indices, wanted.trailing);
    const placement from = views.add_numbers(
        "from", types.from,
        operation == op::product ? shape : broadcasting_to(shape, wanted.layout), operation);
    const placement indices = add_indices(views, wanted.indices, wanted.extent, wanted.how);
    const placement to =
        views.add_numbers("to", types.to, joined({wanted.extent}, wanted.trailing), operation);
    views.compare_as_numbers(to);
    const auto work = [&](address at) {
      sw::scatter(q(), from.in(at), indices.in(at), to.in(at), operation);
    };
    const auto model = [&](address at) {
      combine_with_oracle({from.in(at).broadcast(shape), 0, indices.in(at).rank()},
                          read_positions(indices.in(at), wanted.extent), {to.in(at), 0}, operation,
                          0);
    };
    return views.same_after(q(), work, model)
           << "scatter with operation " << static_cast<int>(operation) << ", spread "
           << static_cast<int>(wanted.how);
  }

  AssertionResult puts(sw::element_format format, const extent_list& shape, int axis, index_t count,
                       arrangement layout) {
    const auto rank = static_cast<int>(shape.size());
    extent_list whole = shape;
    whole[axis] = count;
    extent_list index_shape = broadcasting_to(whole, layout, true);
    index_shape[axis] = count;
    scene views{maker, layout};
    const placement from = views.add("from", format, broadcasting_to(whole, layout));
    const placement indices =
        add_indices(views, index_shape, shape[axis], coin() ? spread::uniform : spread::skewed);
    const placement to = views.add("to", format, shape);
    const auto work = [&](address at) {
      sw::put_along_axis(q(), from.in(at), indices.in(at), to.in(at),
                         {coin() ? axis : axis - rank});
    };
    const auto model = [&](address at) {
      const slices values{from.in(at).broadcast(whole), axis};
      const slices places{indices.in(at).broadcast(whole), axis};
      const slices lanes{to.in(at), axis};
      for (index_t i = 0; i < count; ++i) {
        for (index_t lane = 0; lane < lanes.width(); ++lane) {
          const auto index = static_cast<index_t>(number_at(places.at(i, lane), places.dtype()));
          std::memcpy(lanes.at(index < 0 ? index + shape[axis] : index, lane), values.at(i, lane),
                      format.size());
        }
      }
    };
    return views.same_after(q(), work, model) << "put_along_axis, axis " << axis;
  }
};
SUITE_WITH_SCENES(scatter);

TEST_P(scatter, the_last_value_wins_or_all_are_combined) {
  const auto from = upload<int>({1, 2, 3, 4});
  const auto indices = upload<int>({2, 0, -2, 0});
  auto to = upload<int>({10, 20, 30, 40});
  sw::scatter(q(), from, indices, to, op::sum);
  EXPECT_THAT(download(to), ElementsAre(16, 20, 34, 40));
  sw::scatter(q(), from, indices, to);
  EXPECT_THAT(download(to), ElementsAre(4, 20, 3, 40));
  sw::put_along_axis(q(), from.view().reversed(0), indices, to);
  EXPECT_THAT(download(to), ElementsAre(1, 20, 2, 40));
}

TEST_P(scatter, indices_across_the_edges_of_tiles) {
  for (const index_t count : tile_edges()) {
    for (const index_t extent : {index_t{5}, count + 1}) {
      const target wanted{{count}, extent, {}, maker.one_of(all_spreads), maker.any_layout()};
      ASSERT_TRUE(assigns(dtype::float32, wanted));
      ASSERT_TRUE(combines(float_sum, wanted));
    }
  }
}

TEST_P(scatter, reaches_both_ends_of_an_axis_that_just_fits_a_type) {
  for (const index_t extent : beside({2, 128, 255, 256, 32768, 65535, 65536})) {
    const target wanted{{100}, extent, {}, spread::at_both_ends};
    ASSERT_TRUE(assigns(dtype::float32, wanted));
    ASSERT_TRUE(combines(float_sum, wanted));
  }
}

TEST_P(scatter, whole_rows_of_any_width) {
  for (const index_t width : {1, 2, 3, 8, 31, 32, 33, 128, 1025, 8192}) {
    const index_t count = 3 + 40000 / width;
    for (const arrangement layout : {arrangement::dense, arrangement::shuffled}) {
      const target wanted{{count}, count, {width}, spread::skewed, layout};
      ASSERT_TRUE(assigns(coin() ? dtype::float32 : dtype::uint8, wanted));
      ASSERT_TRUE(combines(float_sum, wanted));
    }
  }
}

TEST_P(scatter, random_shapes_and_elements) {
  for (int repeat = 0; repeat < 200; ++repeat) {
    const target wanted{any_shape(static_cast<int>(below(4)), 1000), maker.size_up_to(1000),
                        any_shape(static_cast<int>(below(3)), 20), maker.one_of(all_spreads),
                        maker.any_layout()};
    ASSERT_TRUE(assigns(any_format(), wanted));
    if (coin()) {
      ASSERT_TRUE(combines({op::sum, dtype::int32, dtype::int64}, wanted));
    }
  }
}

TEST_P(scatter, random_values_of_every_operation_and_type) {
  for (const arithmetic_case& types : arithmetic_cases()) {
    // Few 16-bit floats meet, since a device may round after each.
    const bool rounds = size_of(types.to) == 2 && fields_of(types.to).exponent > 0;
    const extent_list trailing = any_shape(coin(), 6);
    ASSERT_TRUE(combines(types, {{rounds ? 300 : 6000},
                                 200,
                                 trailing,
                                 rounds ? spread::uniform : spread::skewed,
                                 maker.any_layout()}));
  }
}

TEST_P(scatter, lanes_along_an_axis_have_their_own_indices) {
  for (const index_t count : {1, 2, 33, 1025, 9000}) {
    for (const index_t extent : {1, 40, 300}) {
      const index_t lanes = 2 + 10000 / (count + extent);
      ASSERT_TRUE(puts(dtype::float32, {lanes, extent}, 1, count, arrangement::dense));
      ASSERT_TRUE(puts(dtype::float32, {extent, lanes}, 0, count, arrangement::dense));
    }
  }
}

TEST_P(scatter, random_shapes_along_any_axis) {
  for (int repeat = 0; repeat < 200; ++repeat) {
    const auto rank = static_cast<int>(1 + below(3));
    const extent_list shape = any_shape(rank, 500);
    const auto axis = static_cast<int>(below(rank));
    ASSERT_TRUE(puts(any_format(), shape, axis, shape[axis] == 0 ? 0 : any_shape(1, 70).front(),
                     maker.any_layout()));
  }
}

TEST_P(scatter, long_lists_of_indices) {
  for (const index_t extent : {1, 1000, 1 << 20}) {
    const target wanted{{(1 << 18) + below(3) - 1}, extent};
    ASSERT_TRUE(assigns(dtype::int64, wanted));
    ASSERT_TRUE(combines(float_sum, wanted));
  }
  const target wanted{{long_sizes.back()}, 1 << 21, {}, spread::skewed};
  ASSERT_TRUE(assigns(dtype::int32, wanted));
  ASSERT_TRUE(combines({op::sum, dtype::int32, dtype::int32}, wanted));
  ASSERT_TRUE(puts(dtype::int32, {3, 100000}, 1, 200001, arrangement::dense));
}

TEST_P(scatter, a_bad_index_leaves_the_target_whole) {
  for (const index_t count : {1, 40, 70000}) {
    for (const index_t extent : {255, 256, 1000}) {
      const index_t bad = maker.one_of(std::array{extent, -extent - 1, (index_t{1} << 32) + 1});
      std::vector<index_t> chosen = positions(count, extent, spread::uniform);
      chosen[coin() ? count - 1 : below(count)] = bad;
      scene views{maker, maker.any_layout()};
      const placement from = views.add("from", dtype::int32, {count, 2});
      const placement indices = views.add_integers("indices", chosen);
      const placement to = views.add("to", dtype::int32, {extent, 2});
      const auto work = [&](address at) {
        const sw::any_view places = indices.in(at);
        const std::string text = out_of_range("scatter", bad, extent);
        expect_fault(q(), [&] { sw::scatter(q(), from.in(at), places, to.in(at)); }, text);
        expect_fault(q(), [&] { sw::scatter(q(), from.in(at), places, to.in(at), op::sum); }, text);
        expect_fault(
            q(),
            [&] { sw::put_along_axis(q(), from.in(at), places.reshaped({-1, 1}), to.in(at), {0}); },
            out_of_range("put_along_axis", bad, extent));
      };
      ASSERT_TRUE(views.same_after(q(), work, [](address) {}));
    }
  }
}

TEST_P(scatter, a_huge_unsigned_index_does_not_count_from_the_end) {
  auto to = upload<int>({1, 2});
  const auto indices = upload<std::uint64_t>({0, UINT64_MAX});
  expect_fault(q(), [&] { sw::scatter(q(), to, indices, to); }, "holds 18446744073709551615,");
}

TEST_P(scatter, the_target_may_be_an_input) {
  auto numbers = upload<int>({1, 2, 3, 0});
  sw::scatter(q(), numbers.view().reversed(0), numbers, numbers);
  EXPECT_THAT(download(numbers), ElementsAre(1, 0, 3, 2));
  sw::scatter(q(), numbers, numbers, numbers, op::sum);
  EXPECT_THAT(download(numbers), ElementsAre(1, 1, 5, 5));
  const auto shift = upload<int>({1, 2, 3, 0});
  sw::put_along_axis(q(), numbers, shift, numbers);
  EXPECT_THAT(download(numbers), ElementsAre(5, 1, 1, 5));
}

}  // namespace
