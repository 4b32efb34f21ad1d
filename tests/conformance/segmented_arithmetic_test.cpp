// reduce and scan with segments, and reduce over several axes.

#include "support/numbers.hpp"
#include "support/scene.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

namespace {

using sw::dtype;
using sw::op;
using testing::AssertionResult;
using testing::ElementsAre;

constexpr arithmetic_case float_sum{op::sum, dtype::float32, dtype::float32};
constexpr arithmetic_case integer_sum{op::sum, dtype::int32, dtype::int32};

/// The extents on either side of the axis that segments cut.
struct other_axes {
  extent_list before{};
  extent_list after{};
};

class segmented_arithmetic : public with_scenes {
 protected:
  /// Segments of these lengths, often with elements before and after them, are reduced and scanned.
  AssertionResult works(const arithmetic_case& types, const std::vector<index_t>& lengths,
                        const other_axes& axes = {}, arrangement layout = arrangement::dense) {
    std::vector<index_t> offsets{below(3) == 0 ? maker.size_up_to(5000) : 0};
    for (const index_t length : lengths) offsets.push_back(offsets.back() + length);
    if (!axes.before.empty() || !axes.after.empty()) {
      const index_t excess = offsets.front() - offsets.front() % 20;
      for (index_t& offset : offsets) offset -= excess;
    }
    const index_t length = offsets.back() + (below(3) == 0 ? offsets.front() + below(20) : 0);
    const auto axis = static_cast<int>(axes.before.size());
    const std::optional<int> given = axis == 0 && coin() ? std::nullopt : std::optional{axis};

    scene views{maker, layout};
    placement from = views.add_numbers("from", types.from,
                                       joined(axes.before, {length}, axes.after), types.operation);
    const bool in_place = types.from == types.to && below(3) == 0;
    if (types.operation != op::product && !in_place) views.sometimes_broadcast(from);
    const placement segments = views.add_integers("segments", offsets);
    const placement totals =
        views.add("totals", types.to, joined(axes.before, {std::ssize(lengths)}, axes.after));
    const placement running = in_place ? from : views.add("running", types.to, from.extents);
    views.compare_as_numbers(totals);
    views.compare_as_numbers(running);
    const bool exclusive = coin();

    const auto work = [&](address at) {
      sw::reduce(q(), from.in(at), totals.in(at), types.operation, {given, segments.in(at)});
      sw::scan(q(), from.in(at), running.in(at), types.operation,
               {given, exclusive, segments.in(at)});
    };
    const auto model = [&](address at) {
      std::vector<index_t> targets(length, -1);
      for (index_t i = 0; i < std::ssize(lengths); ++i) {
        std::fill_n(targets.begin() + offsets[i], lengths[i], i);
      }
      combine_with_oracle({views.before(from), axis}, targets, {totals.in(at), axis},
                          types.operation, std::ssize(lengths));
      scan_with_oracle(views.before(from), running.in(at), types.operation,
                       {axis, exclusive, views.before(segments)});
    };
    return views.same_after(q(), work, model)
           << "operation " << static_cast<int>(types.operation) << " along axis " << axis
           << (exclusive ? ", exclusive" : "") << (in_place ? ", in place" : "") << ", offsets "
           << testing::PrintToString(offsets);
  }

  /// Lengths from 0 to twice the mean, up to a total.
  std::vector<index_t> lengths_round(index_t mean, index_t total) {
    std::vector<index_t> lengths(total / mean + 1);
    for (index_t& length : lengths) length = below(2 * mean + 1);
    return lengths;
  }

  /// Both calls report `text`. The scan writes nothing, and the reduction only its results.
  void expect_bad_offsets(const std::vector<index_t>& offsets, const extent_list& shape,
                          const std::string& text, dtype type = dtype::int64) {
    scene views{maker, arrangement::spaced};
    const placement from = views.add("from", dtype::int32, shape);
    const placement running = views.add("running", dtype::int32, shape);
    const placement segments = views.add_integers("segments", offsets, type);
    extent_list reduced = shape;
    reduced[0] = std::ssize(offsets) - 1;
    const placement totals = views.add("totals", dtype::int32, reduced);
    const auto work = [&](address at) {
      const sw::any_view cuts = segments.in(at);
      for (const placement& to : {running, from}) {
        expect_fault(
            q(), [&] { sw::scan(q(), from.in(at), to.in(at), op::sum, {.segments = cuts}); },
            "scan: " + text);
      }
      expect_fault(
          q(), [&] { sw::reduce(q(), from.in(at), totals.in(at), op::sum, {.segments = cuts}); },
          "reduce: " + text);
      sw::fill(q(), totals.in(at), 0);
    };
    const auto model = [&](address at) {
      write_integers(totals.in(at), std::vector<index_t>(product_of(reduced)));
    };
    EXPECT_TRUE(views.same_after(q(), work, model)) << text;
  }
};
SUITE_WITH_SCENES(segmented_arithmetic);

TEST_P(segmented_arithmetic, an_empty_segment_gives_what_an_exclusive_scan_starts_with) {
  auto numbers = upload<int>({9, 1, 2, 3, 4, 9, 9});
  const auto offsets = upload<int>({1, 3, 3, 5});
  sw::array<int> results{q(), 3};
  const auto reduced = [&](op operation) {
    sw::reduce(q(), numbers, results, operation, {.segments = offsets});
    return download(results);
  };
  EXPECT_THAT(reduced(op::sum), ElementsAre(3, 0, 7));
  EXPECT_THAT(reduced(op::product), ElementsAre(2, 1, 12));
  EXPECT_THAT(reduced(op::min), ElementsAre(1, INT_MAX, 3));
  EXPECT_THAT(reduced(op::max), ElementsAre(2, INT_MIN, 4));
  sw::scan(q(), numbers, numbers, op::sum, {.segments = offsets});
  EXPECT_THAT(download(numbers), ElementsAre(9, 1, 3, 3, 7, 9, 18));
}

TEST_P(segmented_arithmetic, there_may_be_no_segments_or_no_elements) {
  for (int repeat = 0; repeat < 5; ++repeat) {
    ASSERT_TRUE(works(float_sum, {}));
    ASSERT_TRUE(works(float_sum, {0}));
    ASSERT_TRUE(works(float_sum, std::vector<index_t>(20000, 0)));
    ASSERT_TRUE(works(float_sum, {0, 0, 0}, {.after = {3}}));
    ASSERT_TRUE(works(float_sum, {2, 0, 5}, {.after = {0}}));
  }
}

TEST_P(segmented_arithmetic, lengths_across_the_edges_of_tiles) {
  for (const index_t length : tile_edges()) {
    const arithmetic_case types = coin() ? float_sum : integer_sum;
    ASSERT_TRUE(works(types, {length}));
    ASSERT_TRUE(works(types, std::vector(2 + 20000 / (length + 1), length)));
    ASSERT_TRUE(works(types, {1, length, 0, 0, length, 3}, {}, arrangement::spaced));
  }
}

TEST_P(segmented_arithmetic, numbers_of_segments_across_the_edges_of_tiles) {
  for (const index_t count : tile_edges()) {
    std::vector<index_t> lengths(count);
    for (index_t& length : lengths) length = below(3);
    ASSERT_TRUE(works(coin() ? float_sum : integer_sum, lengths));
  }
}

TEST_P(segmented_arithmetic, crowds_of_empty_segments_lie_between_large_ones) {
  for (const arithmetic_case& types : {float_sum, {op::min, dtype::int64, dtype::int64}}) {
    const std::vector<index_t> empty(20000, 0);
    const std::vector<index_t> single(9000, 1);
    ASSERT_TRUE(works(types, joined(joined(empty, {40000}, empty), joined(single, {9000}), empty)));
  }
}

TEST_P(segmented_arithmetic, rows_of_any_width) {
  for (const index_t width : {1, 2, 3, 8, 31, 32, 33, 64, 129, 1025}) {
    for (const index_t mean : {2, 40, 3000}) {
      if (mean * width > 200000) continue;
      const auto lengths = lengths_round(mean, 30000 / width);
      ASSERT_TRUE(works(float_sum, lengths, {.after = {width}}));
      ASSERT_TRUE(works(integer_sum, lengths, {.before = {width}}));
    }
  }
}

TEST_P(segmented_arithmetic, random_lengths_with_every_operation_and_type) {
  for (const arithmetic_case& types : arithmetic_cases()) {
    ASSERT_TRUE(
        works(types, joined(maker.mixed_lengths(100, 500), {9000}), {}, maker.any_layout()));
    ASSERT_TRUE(works(types, maker.mixed_lengths(20, 500), {.after = {maker.size_up_to(40)}},
                      maker.any_layout()));
  }
}

TEST_P(segmented_arithmetic, random_shapes_and_axes) {
  const auto cases = arithmetic_cases();
  for (int repeat = 0; repeat < 100; ++repeat) {
    const other_axes axes{any_shape(static_cast<int>(below(3)), 9),
                          any_shape(static_cast<int>(below(3)), 20)};
    const index_t total = 30000 / (product_of(axes.before) * product_of(axes.after) + 1);
    ASSERT_TRUE(works(coin() ? integer_sum : maker.one_of(cases),
                      lengths_round(maker.size_up_to(total), total), axes, arrangement::shuffled));
  }
}

TEST_P(segmented_arithmetic, long_lanes_with_any_mix_of_lengths) {
  for (const index_t mean : {1, 64, 5000})
    ASSERT_TRUE(works(float_sum, lengths_round(mean, 300000)));
  for (const index_t length : beside({1 << 18})) ASSERT_TRUE(works(float_sum, {length, 1}));
  ASSERT_TRUE(works({op::product, dtype::float64, dtype::float64}, {5, 300000, 70000}));
  ASSERT_TRUE(works({op::sum, dtype::complex128, dtype::complex128}, {5, 300000, 70000}));
  ASSERT_TRUE(works({op::max, dtype::int16, dtype::int64}, {70000, 0, 3, 100000}, {.after = {5}}));
  ASSERT_TRUE(works(integer_sum, lengths_round(4, 2500000)));
  ASSERT_TRUE(works({op::sum, dtype::uint8, dtype::uint64},
                    joined({4200001}, maker.mixed_lengths(300, 70000))));
}

TEST_P(segmented_arithmetic, the_first_bad_offset_is_reported) {
  for (const extent_list& shape : {extent_list{10}, {10, 3}, {10, 0}}) {
    expect_bad_offsets({0, 6, 4, 10}, shape, "segments[2] is 4, but must be from 6");
    expect_bad_offsets({-1, 5}, shape, "segments[0] is -1,", dtype::int8);
    expect_bad_offsets({0, 11, 12}, shape, "segments[1] is 11,");
    expect_bad_offsets({11}, shape, "segments[0] is 11,");
    expect_bad_offsets({0, -1}, shape, "segments[1] is 18446744073709551615,", dtype::uint64);
  }
  expect_bad_offsets({0, 1}, {0}, "segments[1] is 1,");
}

TEST_P(segmented_arithmetic, wild_offsets_among_many_make_no_stray_access) {
  constexpr index_t length = 100000;
  for (const index_t wild : {index_t{-5}, index_t{1}, length + 1, index_t{1} << 40, INT64_MIN}) {
    std::vector<index_t> offsets = positions(20000, length, spread::ascending);
    const index_t first = 2 + below(std::ssize(offsets) - 2);
    offsets[first] = wild;
    for (index_t i = first + 1; i < std::ssize(offsets); i += 1 + below(50)) {
      offsets[i] = below(3 * length) - length;
    }
    expect_bad_offsets(offsets, coin() ? extent_list{length} : extent_list{length, 2},
                       "segments[" + std::to_string(first) + "] is " + std::to_string(wild) + ",");
  }
}

TEST_P(segmented_arithmetic, the_output_may_overlap_the_offsets_or_the_input) {
  constexpr int size = 50000;
  std::vector<int> rising(size);
  std::iota(rising.begin(), rising.end(), 0);
  auto threes = upload(std::vector(size, 3));
  auto offsets = upload(rising);
  sw::scan(q(), threes, offsets, op::sum, {.segments = offsets});
  EXPECT_THAT(download(offsets), testing::Each(3));

  sw::copy(q(), rising, offsets);
  const auto results = offsets.view().slice(0, 1, size).reversed(0);
  sw::reduce(q(), threes, results, op::sum, {.segments = offsets});
  EXPECT_THAT(download(results), testing::Each(3));

  const auto halves = upload<int>({0, size / 2, size});
  const auto last_two = threes.view().slice(0, size - 2, size);
  sw::reduce(q(), threes, last_two, op::sum, {.segments = halves});
  EXPECT_THAT(download(last_two), testing::Each(3 * size / 2));
}

class several_axes : public with_scenes {};
SUITE_WITH_SCENES(several_axes);

TEST_P(several_axes, random_ones_are_reduced_together) {
  const auto cases = arithmetic_cases();
  for (int repeat = 0; repeat < 200; ++repeat) {
    const arithmetic_case types = coin() ? integer_sum : maker.one_of(cases);
    const bool compares = types.operation == op::min || types.operation == op::max;
    const auto rank = static_cast<int>(below(5));
    const extent_list shape =
        compares ? random_shape(maker.random, rank, 20000) : any_shape(rank, 20000);
    std::vector<int> kept;
    std::vector<int> reduced;
    for (int axis = 0; axis < rank; ++axis) (coin() ? kept : reduced).push_back(axis);
    extent_list result_shape;
    const bool keeps_axes = coin();
    for (int axis = 0; axis < rank; ++axis) {
      const bool stays = std::ranges::count(kept, axis) > 0;
      if (stays || keeps_axes) result_shape.push_back(stays ? shape[axis] : 1);
    }
    std::ranges::shuffle(reduced, maker.random);
    std::vector<int> order = reduced;
    order.insert(order.end(), kept.begin(), kept.end());
    for (int& axis : reduced) axis -= coin() ? rank : 0;

    scene views{maker, maker.any_layout()};
    placement from = views.add_numbers("from", types.from, shape, types.operation);
    if (types.operation != op::product) views.sometimes_broadcast(from);
    const placement to = views.add("to", types.to, result_shape);
    views.compare_as_numbers(to);
    const auto work = [&](address at) {
      sw::reduce(q(), from.in(at), to.in(at), types.operation, {reduced});
    };
    const auto model = [&](address at) {
      const slices source{from.in(at).permuted(order), 0, static_cast<int>(reduced.size())};
      combine_with_oracle(source, std::vector<index_t>(source.size(), 0), {to.in(at), 0, 0},
                          types.operation, 1);
    };
    ASSERT_TRUE(views.same_after(q(), work, model))
        << "operation " << static_cast<int>(types.operation) << ", axes "
        << testing::PrintToString(reduced);
  }
}

}  // namespace
