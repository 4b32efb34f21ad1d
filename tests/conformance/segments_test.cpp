// Sorts of segments with good offsets. A failure prints the seed that repeats it.

#include "support/hard_cases.hpp"

#include <algorithm>
#include <complex>
#include <cstdint>

namespace {

using testing::ElementsAre;
using enum arrangement;

SUITE_ON_EVERY_DEVICE(sort_segments);

constexpr std::array segmented_calls{sort_kind::sort,        sort_kind::sort_copy,
                                     sort_kind::argsort,     sort_kind::sort_with_indices,
                                     sort_kind::sort_by_key, sort_kind::argsort_by};

TEST_P(sort_segments, an_empty_segment_is_skipped) {
  auto keys = upload<int>({8, 5, 2});
  auto offsets = upload<int>({0, 2, 2, 3});
  sw::sort(q(), keys, {.segments = offsets});
  EXPECT_THAT(download(keys), ElementsAre(5, 8, 2));
}

TEST_P(sort_segments, indices_count_from_the_start_and_keys_outside_stay) {
  auto keys = upload<int>({9, 3, 1, 2, 7, 7, 6, 5, 0});
  auto offsets = upload<std::uint8_t>({1, 4, 7});
  sw::array<int> sorted{q(), 9};
  sw::array<index_t> indices{q(), 9};
  sw::sort_with_indices(q(), keys, sorted, indices, {.segments = offsets});
  EXPECT_THAT(download(sorted), ElementsAre(9, 1, 2, 3, 6, 7, 7, 5, 0));
  EXPECT_THAT(download(indices), ElementsAre(0, 2, 3, 1, 6, 4, 5, 7, 8));
}

TEST_P(sort_segments, hard_cases_keep_their_order_in_a_segment) {
  trial_maker maker(1);
  for (const hard_case& hard : hard_cases()) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_with_indices}) {
      std::vector<index_t> lengths = beside({2, 8, 16, 32, 256, 512});
      lengths.insert(lengths.end(), {std::ssize(hard.bits), 4097, 8193, 15842});
      const trial made = maker.make_segments(lengths, {.call = call, .type = hard.type});
      ASSERT_TRUE(hard.repeated_in(made).matches_oracle(q())) << hard.name;
    }
  }
}

TEST_P(sort_segments, with_no_segment_or_only_empty_ones_nothing_moves) {
  trial_maker maker(2);
  for (const sort_kind call : segmented_calls) {
    for (const index_t size : {0, 5, 20000}) {
      for (const auto& offsets :
           {std::vector{index_t{0}}, std::vector{size}, std::vector(1000, size / 2)}) {
        trial made = maker.make({size}, {.call = call});
        maker.add_offsets(made, offsets, sw::dtype::int32);
        ASSERT_TRUE(made.matches_oracle(q()));
      }
    }
  }
}

TEST_P(sort_segments, offsets_have_any_integer_type_stride_and_alignment) {
  trial_maker maker(3);
  for (const sw::dtype type : integer_types) {
    // The last offset has its top bit set where an unsigned type allows it.
    const index_t greatest = size_of(type) == 1 ? 255 : 65535;
    const index_t last = is_unsigned(type) ? greatest : greatest / 2;
    const std::vector<index_t> offsets{2, 5, 5, 30, last - 20, last};
    for (const spacing how :
         {spacing{}, spacing{.gap = 3, .misalignment = 1}, spacing{.gap = 8, .reversed = true}}) {
      trial made = maker.make({last + 2}, {.keys = pattern::uniform});
      made.segments = made.memory.add(type, {std::ssize(offsets)}, how);
      write_integers(made.memory.on_host(*made.segments), offsets);
      ASSERT_TRUE(made.matches_oracle(q()));
    }
  }
}

TEST_P(sort_segments, broadcast_offsets_make_empty_segments) {
  auto keys = upload<int>({3, 2, 1});
  auto offset = upload<int>({2});
  sw::sort(q(), keys, {.segments = offset.view().broadcast({100000})});
  EXPECT_THAT(download(keys), ElementsAre(3, 2, 1));
}

TEST_P(sort_segments, keys_may_be_broadcast) {
  trial_maker maker(4);
  trial made = maker.make_segments({3, 0, 40, 9000, 16000}, {.call = sort_kind::argsort});
  made.keys.strides = {0};
  EXPECT_TRUE(made.matches_oracle(q()));
}

/// Moves the offsets of a trial of 32-bit keys into one of its outputs.
void put_offsets_in(trial& made, const placement& output, const std::vector<index_t>& offsets) {
  made.segments = {sw::dtype::int32, output.offset, {std::ssize(offsets)}, output.strides};
  write_integers(made.memory.on_host(*made.segments), offsets);
}

TEST_P(sort_segments, offsets_inside_an_output_are_read_first) {
  std::vector<index_t> offsets{0, 17000, 17500};
  while (offsets.size() < 6000) offsets.push_back(offsets.back() + std::ssize(offsets) % 11);
  for (int seed = 100; const sort_kind call : segmented_calls) {
    for (int repeat = 0; repeat < 2; ++repeat) {
      trial made = trial_maker(++seed).make(
          {offsets.back()},
          {.call = call, .type = sw::dtype::float32, .keys = pattern::uniform, .value_size = 4});
      const placement first = made.sorted.value_or(made.indices.value_or(made.keys));
      put_offsets_in(made, repeat == 0 ? first : made.values.value_or(made.indices.value_or(first)),
                     offsets);
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_segments, an_output_over_other_segments_sees_them_read_first) {
  for (int seed = 200; seed < 208; ++seed) {
    trial_maker maker(seed);
    trial made =
        maker.make({40100}, {sort_kind::sort, sw::dtype::int32, pattern::uniform, 0, dense});
    maker.add_offsets(made, {3, 6, 50, 700, 9000, 39990}, sw::dtype::int64);
    made.keys.extents = {40000};
    placement output = made.keys;
    output.offset += seed % 2 == 0 ? 400 : 4 * 40000;
    output.strides = {seed % 2 == 0 ? 4 : -4};
    (seed / 2 % 2 == 0 ? made.sorted : made.indices) = output;
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_segments, every_length_at_which_the_method_changes) {
  for (int seed = 1000; const sw::dtype type : {sw::dtype::uint8, sw::dtype::float16,
                                                sw::dtype::float32, sw::dtype::int64}) {
    for (const sort_kind call : five_sorts) {
      trial_maker maker(++seed);
      std::vector<index_t> lengths = edge_sizes();
      std::erase_if(lengths, [](index_t length) { return length > 16000; });
      std::ranges::shuffle(lengths, maker.random);
      const trial made =
          maker.make_segments(lengths, {.call = call, .type = type, .layout = maker.any_layout()});
      ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
    }
  }
}

TEST_P(sort_segments, enough_of_one_length_for_several_blocks) {
  for (int seed = 2000;
       const index_t length : beside({2, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192})) {
    for (int repeat = 0; repeat < 2; ++repeat) {
      const std::vector lengths(20000 / length + 1, length);
      ASSERT_TRUE(trial_maker(++seed).make_segments(lengths).matches_oracle(q()))
          << "seed " << seed;
    }
  }
}

TEST_P(sort_segments, very_many_of_up_to_three_keys) {
  for (int seed = 3000; const sort_kind call : five_sorts) {
    trial_maker maker(++seed);
    std::vector<index_t> lengths(300000);
    for (index_t& length : lengths) length = maker.below(4);
    ASSERT_TRUE(maker.make_segments(lengths, {.call = call}).matches_oracle(q()))
        << "seed " << seed;
  }
}

TEST_P(sort_segments, a_few_huge_ones_among_tiny_ones) {
  for (int seed = 4000; const sort_kind call : {sort_kind::sort, sort_kind::sort_with_indices}) {
    trial_maker maker(++seed);
    const trial made =
        maker.make_segments({1, 70000, 0, 3, 2300001, 16000, 2, 150000},
                            {call, sw::dtype::float32, pattern::normal_reals, 0, dense});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_segments, many_that_are_partitioned_in_every_pattern) {
  for (int kind = 0; kind < pattern_count; ++kind) {
    trial_maker maker(5000 + kind);
    std::vector<index_t> lengths(8);
    for (index_t& length : lengths) length = 8000 + maker.below(25000);
    ASSERT_TRUE(
        maker.make_segments(lengths, {.keys = static_cast<pattern>(kind)}).matches_oracle(q()))
        << "pattern " << kind;
  }
}

TEST_P(sort_segments, random_mixes) {
  for (int seed = 6000; seed < 6250; ++seed) {
    trial_maker maker(seed);
    const index_t count = maker.size_up_to(200);
    const auto lengths = maker.mixed_lengths(count, seed % 2 == 0 ? 40000 : maker.size_up_to(9000));
    const trial made =
        maker.make_segments(lengths, {.type = maker.any_type(), .layout = maker.any_layout()});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

TEST_P(sort_segments, scratch_is_taken_before_anything_is_written) {
  trial_maker maker(5);
  for (const sort_kind call : segmented_calls) {
    const trial made = maker.make_segments({3, 100, 20000}, {.call = call});
    EXPECT_TRUE(made.takes_scratch_before_it_writes(q().device()));
  }
}

template <class Key, class Value>
void check_sorter(sw::device device, index_t max_size) {
  const auto allocator = std::make_shared<recording_allocator>(device);
  sw::queue q{device, allocator};
  sw::radix_sorter<Key, Value> sorter{q, max_size};
  trial_maker maker(max_size);
  // Lengths of 9 and of just over what fits on chip make the longest lists of work.
  for (const index_t length : {0, 1, 9, 600, 8193, 8688, 15842}) {
    const sort_kind call = length % 3 == 1 ? sort_kind::sort : sort_kind::sort_by_key;
    trial made = maker.make(
        {max_size}, {.call = call, .type = sw::dtype_of_v<Key>, .value_size = sizeof(Value)});
    std::vector<index_t> offsets(length == 0 ? 100000 : max_size / length + 2);
    for (index_t i = 0; i < std::ssize(offsets); ++i) {
      offsets[i] = length == 0 ? i * i * max_size / 10000000000 : std::min(i * length, max_size);
    }
    if (sizeof(Key) >= 4 && length % 2 == 1 && std::ssize(offsets) <= max_size) {
      put_offsets_in(made, made.keys, offsets);
    } else {
      maker.add_offsets(made, offsets, sw::dtype::int64);
    }
    ASSERT_TRUE(made.matches_oracle(q,
                                    [&](address base) {
                                      const sort_views views = made.in(base);
                                      views.values ? sorter.sort(views.keys, *views.values,
                                                                 made.options_in(base))
                                                   : sorter.sort(views.keys, made.options_in(base));
                                      q.wait();
                                    }))
        << "length " << length;
  }
  EXPECT_THAT(allocator->requests, ElementsAre(sorter.scratch_bytes()));
}

TEST_P(sort_segments, a_sorter_never_allocates_again_however_many_there_are) {
  for (const index_t max_size : {1, 100, 40000}) {
    check_sorter<std::uint8_t, std::array<char, 3>>(q().device(), max_size);
    check_sorter<float, std::array<char, 8>>(q().device(), max_size);
    check_sorter<std::uint64_t, std::array<char, 20>>(q().device(), max_size);
    check_sorter<std::complex<double>, std::array<char, 4>>(q().device(), max_size);
  }
}

TEST_P(sort_segments, small_inputs_reach_every_method) {
  const std::vector<index_t> lengths{0,   1,   3,    8,    9,    17,   33,    65, 129,
                                     257, 513, 1025, 2049, 4097, 8193, 15842, 2};
  for (int seed = 7000; const sort_kind call : segmented_calls) {
    const trial made = trial_maker(++seed).make_segments(lengths, {.call = call, .key_count = 2});
    ASSERT_TRUE(made.matches_oracle(q())) << "seed " << seed;
  }
}

}  // namespace
