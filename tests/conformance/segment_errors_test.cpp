// Offsets that a call refuses, and those that only the device can find to be bad.

#include "support/trial_maker.hpp"

#include <cstdint>
#include <numeric>
#include <string>

namespace {

using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(sort_segment_errors);

/// The call must reorder nothing, and on the CPU write nothing.
testing::AssertionResult reports(sw::queue& q, const trial& made, const std::string& text) {
  const auto work = [&](address base) { expect_fault(q, [&] { made.run(q, base); }, text); };
  if (q.device().kind() != sw::device_kind::cpu) return made.matches_oracle(q, work);
  return made.memory.same_after(q, work, [](address /*base*/) {});
}

trial with_offsets(index_t size, const std::vector<index_t>& offsets, sw::dtype type,
                   sort_kind call = sort_kind::sort_with_indices) {
  trial_maker maker(size + offsets.size());
  trial made = maker.make({size}, {.call = call, .keys = pattern::uniform});
  maker.add_offsets(made, offsets, type);
  return made;
}

TEST_P(sort_segment_errors, the_report_names_the_offset_and_its_range) {
  EXPECT_TRUE(reports(
      q(), with_offsets(10, {0, 3, 5, 2, 10}, sw::dtype::int32),
      "segments[3] is 2, but must be from 5 (the offset before it) to 10 (the number of keys)"));
  EXPECT_TRUE(reports(
      q(), with_offsets(10, {0, 4, 11}, sw::dtype::uint8),
      "segments[2] is 11, but must be from 4 (the offset before it) to 10 (the number of keys)"));
  EXPECT_TRUE(reports(q(), with_offsets(10, {-1, 4}, sw::dtype::int8),
                      "segments[0] is -1, but must be from 0 to 10 (the number of keys)"));
}

TEST_P(sort_segment_errors, a_lone_offset_is_checked) {
  EXPECT_TRUE(reports(q(), with_offsets(10, {11}, sw::dtype::int16), "segments[0] is 11,"));
}

TEST_P(sort_segment_errors, offsets_are_checked_when_there_are_no_keys) {
  for (const sort_kind call :
       {sort_kind::sort, sort_kind::argsort, sort_kind::sort_by_key, sort_kind::argsort_by}) {
    EXPECT_TRUE(
        reports(q(), with_offsets(0, {0, 0, 1}, sw::dtype::int32, call), "segments[2] is 1,"));
  }
}

TEST_P(sort_segment_errors, extreme_offsets_are_not_cut_short) {
  constexpr index_t wraps_to_five = (index_t{1} << 32) + 5;
  for (const index_t bad : {wraps_to_five, -wraps_to_five, INT64_MAX, INT64_MIN}) {
    EXPECT_TRUE(reports(q(), with_offsets(10, {0, bad, 10}, sw::dtype::int64),
                        "segments[1] is " + std::to_string(bad) + ","));
  }
  EXPECT_TRUE(
      reports(q(), with_offsets(10, {0, -1}, sw::dtype::uint32), "segments[1] is 4294967295,"));
  EXPECT_TRUE(reports(q(), with_offsets(10, {0, -1}, sw::dtype::uint64),
                      "segments[1] is 18446744073709551615,"));
  EXPECT_TRUE(reports(q(), with_offsets(300, {0, -100}, sw::dtype::int8), "segments[1] is -100,"));
}

TEST_P(sort_segment_errors, the_first_of_many_bad_offsets_is_named) {
  for (const index_t first : {1, 255, 256, 1024, 70001, 199999}) {
    std::vector<index_t> offsets(200000);
    std::iota(offsets.begin(), offsets.end(), 0);
    for (index_t i = first; i < std::ssize(offsets); i += 3) offsets[i] = i % 2 == 0 ? -i : 300000;
    EXPECT_TRUE(reports(q(), with_offsets(200000, offsets, sw::dtype::int32, sort_kind::sort),
                        "segments[" + std::to_string(first) + "] is"));
  }
}

TEST_P(sort_segment_errors, segments_that_overlap_many_times_move_nothing) {
  // Together they are far longer than the keys, from whose number any list of work is sized.
  for (const index_t length : {9, 600, 20000}) {
    std::vector<index_t> offsets(50000);
    for (std::size_t i = 1; i < offsets.size(); i += 2) offsets[i] = length;
    EXPECT_TRUE(reports(q(), with_offsets(length, offsets, sw::dtype::int32), "segments[2] is 0,"));
  }
}

TEST_P(sort_segment_errors, small_inputs_of_every_call_stay_as_they_are) {
  for (int seed = 0; const sort_kind call : {sort_kind::sort, sort_kind::sort_copy,
                                             sort_kind::argsort, sort_kind::sort_with_indices,
                                             sort_kind::sort_by_key, sort_kind::argsort_by}) {
    for (const sw::dtype type : {sw::dtype::float32, sw::dtype::complex128}) {
      trial_maker maker(++seed);
      trial made = maker.make(
          {26000}, {.call = call, .type = type, .keys = pattern::uniform, .key_count = 2});
      maker.add_offsets(made, {0, 3, 40, 700, 9000, 26000, seed % 3 == 0 ? 25999 : 26001},
                        sw::dtype::int32);
      ASSERT_TRUE(reports(q(), made, "segments[6]")) << "seed " << seed;
    }
  }
}

TEST_P(sort_segment_errors, a_fault_does_not_stop_the_next_sort) {
  auto keys = upload<int>({4, 3, 2, 1});
  auto bad = upload<int>({0, 5});
  auto good = upload<int>({0, 2});
  sw::radix_sorter<int> sorter{q(), 4};
  const auto sort_twice = [&] {
    try {
      sorter.sort(keys, {.segments = bad});
    } catch (const sw::index_error&) {
      sorter.sort(keys, {.segments = good});
      throw;
    }
    sorter.sort(keys, {.segments = good});
  };
  expect_fault(q(), sort_twice, "segments[1] is 5,");
  EXPECT_THAT(download(keys), ElementsAre(3, 4, 2, 1));
}

TEST_P(sort_segment_errors, the_wrong_rank_type_or_size_is_refused_at_once) {
  auto keys = upload<int>({4, 3, 2, 1});
  auto offsets = upload<int>({0, 2});
  sw::array<int> indices{q(), 4};
  const auto sort_by = [&](const sw::any_const_view& segments) {
    return [&, segments] { sw::sort(q(), keys, {.segments = segments}); };
  };
  for (const sw::dtype type : {sw::dtype::float32, sw::dtype::boolean}) {
    EXPECT_THAT(sort_by(view_at(start_of(offsets), type, {2})), refuses("segments"));
  }
  EXPECT_THAT(sort_by(offsets.view().reshaped({1, 2})), refuses("segments"));
  EXPECT_THAT(sort_by(offsets.view().at(0, 0)), refuses("segments"));
  EXPECT_THAT(sort_by(offsets.view().slice(0, 0, 0)), refuses("segments"));
  EXPECT_THAT(sort_by(sw::view<int>{nullptr, 2}), refuses("segments is null"));
  const auto table = keys.view().reshaped({2, 2});
  EXPECT_THAT([&] { sw::sort(q(), table, {.segments = offsets}); }, refuses("rank"));
  EXPECT_THAT(
      [&] { sw::argsort_by(q(), {table}, indices.view().reshaped({2, 2}), {.segments = offsets}); },
      refuses("rank"));
  EXPECT_THAT(download(keys), ElementsAre(4, 3, 2, 1));
}

}  // namespace
