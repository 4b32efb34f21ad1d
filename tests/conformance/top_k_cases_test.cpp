// What `top_k` picks from known inputs, what it refuses, and how much scratch it takes.

#include "support/hard_cases.hpp"
#include "support/trial_maker.hpp"

#include <cstdint>
#include <limits>
#include <numeric>

namespace {

using testing::ElementsAre;
using testing::IsNan;
using enum arrangement;

SUITE_ON_EVERY_DEVICE(sort_top_k);

constexpr sort_kind top_k = sort_kind::top_k;
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

TEST_P(sort_top_k, ties_go_to_the_earliest) {
  auto keys = upload<int>({6, 9, 6, 9, 6});
  sw::array<int> values{q(), 3};
  sw::array<int> indices{q(), 3};
  sw::top_k(q(), keys, values, indices);
  EXPECT_THAT(download(values), ElementsAre(9, 9, 6));
  EXPECT_THAT(download(indices), ElementsAre(1, 3, 0));
  sw::top_k(q(), keys, values, indices, {.order = sw::order::ascending});
  EXPECT_THAT(download(indices), ElementsAre(0, 2, 4));
}

TEST_P(sort_top_k, nans_are_picked_last_unless_asked) {
  auto keys = upload<float>({1, nan, 3});
  sw::array<float> values{q(), 2};
  sw::array<index_t> indices{q(), 2};
  sw::top_k(q(), keys, values, indices);
  EXPECT_THAT(download(values), ElementsAre(3, 1));
  sw::top_k(q(), keys, values, indices, {.nans = sw::nan_position::first});
  EXPECT_THAT(download(values), ElementsAre(IsNan(), 3));
}

TEST_P(sort_top_k, k_may_be_the_whole_lane) {
  std::vector<int> host(300);
  std::iota(host.begin(), host.end(), 0);
  sw::array<int> values{q(), 300};
  sw::array<int> indices{q(), 300};
  sw::top_k(q(), upload(host), values, indices);
  EXPECT_EQ(download(values), std::vector(host.rbegin(), host.rend()));
  EXPECT_EQ(download(indices), std::vector(host.rbegin(), host.rend()));
}

TEST_P(sort_top_k, empty_outputs_write_nothing) {
  trial_maker maker(1);
  EXPECT_TRUE(maker.make({2, 3}, {.call = top_k, .axis = 1, .k = 0}).matches_oracle(q()));
  EXPECT_TRUE(maker.make({50000}, {.call = top_k, .k = 0}).matches_oracle(q()));
  EXPECT_TRUE(maker.make({3, 0}, {.call = top_k, .axis = 1, .k = 0}).matches_oracle(q()));
  EXPECT_TRUE(maker.make({3, 0}, {.call = top_k, .axis = 0, .k = 2}).matches_oracle(q()));
}

TEST_P(sort_top_k, hard_cases_give_the_start_of_their_order) {
  for (const hard_case& hard : hard_cases()) {
    auto bits = upload(hard.bits);
    const sw::any_view keys = view_at(start_of(bits), hard.type, {bits.size()}, {8});
    for (index_t k = 1; k <= bits.size(); ++k) {
      sw::array<std::uint64_t> values{q(), k};
      sw::array<int> indices{q(), k};
      sw::top_k(q(), keys, view_at(start_of(values), hard.type, {k}), indices,
                {.order = hard.order, .nans = hard.nans});
      EXPECT_EQ(download(indices), std::vector(hard.expected.begin(), hard.expected.begin() + k))
          << hard.name;
    }
  }
}

TEST_P(sort_top_k, hard_cases_repeated) {
  trial_maker maker(2);
  for (const hard_case& hard : hard_cases()) {
    for (const index_t length : {33, 513, 4096, 4097, 8193, 40001}) {
      for (const index_t k : {index_t{3}, length / 32, length - 1}) {
        const trial made = maker.make({length}, {.call = top_k, .type = hard.type, .k = k});
        ASSERT_TRUE(hard.repeated_in(made).matches_oracle(q())) << hard.name;
      }
    }
  }
}

TEST_P(sort_top_k, keys_may_be_broadcast_along_or_across_lanes) {
  for (int seed = 0; const index_t length : {3, 5000, 70001}) {
    for (const int repeated : {0, 1}) {
      trial made = trial_maker(++seed).make({3, length}, {.call = top_k, .axis = 1, .k = 2});
      made.keys.strides[repeated] = 0;
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_top_k, outputs_over_the_keys_see_them_read_first) {
  for (int seed = 100; const index_t length : {100, 5000, 70001}) {
    for (const index_t k : {index_t{1}, index_t{40}, length / 2}) {
      for (int variant = 0; variant < 3; ++variant) {
        trial made = trial_maker(++seed).make({3, length}, {.call = top_k,
                                                            .type = sw::dtype::int32,
                                                            .keys = pattern::uniform,
                                                            .axis = 1,
                                                            .layout = dense,
                                                            .k = k});
        // Each lane's results land on the keys of another lane.
        const index_t last_row = made.keys.offset + 8 * length;
        const std::vector<index_t> strides{-4 * length, 4};
        if (variant != 0) made.sorted = {sw::dtype::int32, last_row, {3, k}, strides};
        if (variant != 1) made.indices = {sw::dtype::int32, last_row + 4 * k, {3, k}, strides};
        ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
      }
    }
  }
}

TEST_P(sort_top_k, bad_arguments_are_refused_and_nothing_is_written) {
  auto numbers = upload<int>({6, 5, 4, 3, 2, 1});
  auto outputs = upload(std::vector(32, 9));
  const sw::any_view keys = numbers.view().reshaped({2, 3});
  const auto output = [&](int at, const std::vector<index_t>& shape,
                          sw::dtype type = sw::dtype::int32) {
    return view_at(start_of(outputs.view().at(0, at)), type, shape);
  };
  const auto call = [&](const sw::any_view& values, const sw::any_view& indices, int axis = -1) {
    return [=, this] { sw::top_k(q(), keys, values, indices, {.axis = axis}); };
  };
  const sw::any_view values = output(0, {2, 2});
  const sw::any_view indices = output(16, {2, 2});
  EXPECT_THAT(call(output(0, {2, 4}), output(16, {2, 4})), refuses("top_k"));
  EXPECT_THAT(call(output(0, {1, 2}), output(16, {1, 2})), refuses("shape"));
  EXPECT_THAT(call(output(0, {2}), output(16, {2})), refuses("shape"));
  EXPECT_THAT(call(values, output(16, {2, 1})), refuses("shape"));
  EXPECT_THAT(call(values, indices, 0), refuses("shape"));
  EXPECT_THAT(call(values, indices, 2), refuses("axis 2 is out of range"));
  EXPECT_THAT(call(output(0, {2, 2}, sw::dtype::float32), indices),
              refuses("values has type float32"));
  EXPECT_THAT(call(values, output(16, {2, 2}, sw::dtype::int16)),
              refuses("indices has type int16"));
  EXPECT_THAT(call(values, output(3, {2, 2})), refuses("overlap"));
  EXPECT_THAT(call(output(0, {2}).broadcast({2, 2}), indices), refuses("overlap"));
  EXPECT_THAT(download(outputs), testing::Each(9));
}

TEST_P(sort_top_k, indices_must_hold_the_length_and_not_only_k) {
  auto one = upload<int>({7});
  sw::array<int> value{q(), 1};
  sw::array<int> index{q(), 1};
  EXPECT_THAT([&] { sw::top_k(q(), one.view().broadcast({(index_t{1} << 31) + 1}), value, index); },
              refuses("int32 cannot number a lane of 2147483649 keys"));
}

TEST_P(sort_top_k, scratch_is_taken_before_anything_is_written) {
  trial_maker maker(3);
  for (const index_t k : {1, 50, 20000, 40000}) {
    for (const sw::dtype type : {sw::dtype::float32, sw::dtype::complex64}) {
      const trial made = maker.make({40000, 2}, {.call = top_k, .type = type, .axis = 0, .k = k});
      EXPECT_TRUE(made.takes_scratch_before_it_writes(q().device()));
    }
  }
}

TEST_P(sort_top_k, keys_of_the_greatest_rank_are_pruned_too) {
  for (const int axis : {0, sw::max_rank - 1}) {
    std::vector<index_t> shape(sw::max_rank, 1);
    shape[axis] = 40000;
    shape[5] = 2;
    const recipe wanted{.call = sort_kind::top_k,
                        .type = sw::dtype::float32,
                        .axis = axis,
                        .layout = arrangement::dense,
                        .k = 7};
    EXPECT_TRUE(trial_maker{1}.make(shape, wanted).matches_oracle(q()));
  }
}

TEST_P(sort_top_k, the_best_of_each_column_takes_no_copy_of_the_input) {
  const auto allocator = std::make_shared<recording_allocator>(q().device());
  sw::queue counted{q().device(), allocator};
  sw::array<float, 2> keys{counted, {4096, 256}};
  sw::array<float, 2> values{counted, {1, 256}};
  sw::array<int, 2> indices{counted, {1, 256}};
  sw::fill(counted, keys, 0);
  sw::top_k(counted, keys, values, indices, {.axis = 0});
  counted.wait();
  EXPECT_THAT(allocator->requests, testing::ElementsAre(testing::Lt(keys.size() * 4 / 10)));
}

TEST_P(sort_top_k, scratch_for_fifty_is_under_a_tenth_of_the_input) {
  const auto allocator = std::make_shared<recording_allocator>(q().device());
  sw::queue counted{q().device(), allocator};
  constexpr index_t most_keys = 64 * 32768;
  sw::array<std::uint64_t> keys{counted, most_keys};
  sw::array<std::uint64_t, 2> outputs{counted, {2, 64 * 50}};
  sw::fill(counted, keys, 0);
  for (const sw::dtype type :
       {sw::dtype::uint8, sw::dtype::bfloat16, sw::dtype::float32, sw::dtype::int64}) {
    for (const index_t length : {index_t{32768}, index_t{50257}, index_t{131072}, most_keys}) {
      for (const int axis : {0, 1}) {
        std::vector<index_t> shape(2, most_keys / length);
        std::vector<index_t> output_shape = shape;
        shape[axis] = length;
        output_shape[axis] = 50;
        const sw::any_view input = view_at(start_of(keys), type, shape);
        allocator->requests.clear();
        sw::top_k(counted, input, view_at(start_of(outputs.view().row(0)), type, output_shape),
                  view_at(start_of(outputs.view().row(1)), sw::dtype::int64, output_shape),
                  {.axis = axis});
        counted.wait();
        EXPECT_LT(std::reduce(allocator->requests.begin(), allocator->requests.end()),
                  input.size() * size_of(type) / 10)
            << name_of(type) << ", length " << length << ", axis " << axis;
      }
    }
  }
}

TEST_P(sort_top_k, scratch_for_fifty_of_few_keys_is_under_128_kib) {
  const auto allocator = std::make_shared<recording_allocator>(q().device());
  sw::queue counted{q().device(), allocator};
  for (const index_t lanes : {1, 2, 5, 16, 39}) {
    sw::array<std::uint8_t, 2> keys{counted, {lanes, 32768}};
    sw::array<std::uint8_t, 2> values{counted, {lanes, 50}};
    sw::array<std::int64_t, 2> indices{counted, {lanes, 50}};
    sw::fill(counted, keys, 0);
    allocator->requests.clear();
    sw::top_k(counted, keys, values, indices);
    counted.wait();
    EXPECT_THAT(allocator->requests, testing::ElementsAre(testing::Lt(128 << 10))) << lanes;
  }
}

}  // namespace
