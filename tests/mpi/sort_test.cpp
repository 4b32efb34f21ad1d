#include "mpi/ranks.hpp"
#include "support/trial_maker.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace {

/// Every rank makes the same trial, and sorts its own part of it.
class mpi_sort : public on_device {
 protected:
  /// Each rank repeats the oracle's work, and on OpenCL builds kernels for each kind of trial.
  int rounds(int most) {
    const bool builds = q().device().kind() == sw::device_kind::opencl;
    return std::max(most / (builds ? 30 : std::max(rank_count() / 2, 1)), 1);
  }

  recipe any_recipe() {
    return {.call = maker.below(2) == 0 ? sort_kind::sort : sort_kind::sort_by_key,
            .type = maker.any_type(),
            .layout = maker.any_layout()};
  }

  /// Where each rank's part begins, and the last one ends. Some parts are often empty.
  std::vector<index_t> any_starts(index_t size) {
    std::vector<index_t> starts{0, size};
    const bool with_empty = maker.below(2) == 0;
    while (std::ssize(starts) <= rank_count()) {
      const bool repeats = with_empty && maker.below(2) == 0;
      starts.push_back(repeats ? maker.one_of(starts) : maker.below(size + 1));
    }
    std::ranges::sort(starts);
    return starts;
  }

  /// The part gets what the oracle puts there when it sorts the whole, and nothing else changes.
  testing::AssertionResult sorts_own_part(const trial& made, const std::vector<index_t>& starts) {
    const auto part = [&](const placement& whole, address base) {
      return whole.in(base).slice(0, starts[own_rank()], starts[own_rank() + 1]);
    };
    const auto work = [&](address base) {
      const sw::sort_options options = made.options_in(base);
      made.values ? sw::mpi::sort_by_key(MPI_COMM_WORLD, q(), part(made.keys, base),
                                         part(*made.values, base), options)
                  : sw::mpi::sort(MPI_COMM_WORLD, q(), part(made.keys, base), options);
    };
    return made.memory.same_after(q(), work, [&](address base) {
      std::vector<std::byte> whole(base.pointer(), base.pointer() + made.memory.size());
      sort_with_oracle(made.in(start_of(whole)), made.options_in(start_of(whole)));
      copy_by_element(part(made.keys, start_of(whole)), part(made.keys, base));
      if (made.values)
        copy_by_element(part(*made.values, start_of(whole)), part(*made.values, base));
    });
  }

  void expect_sorted(const trial& made) {
    const std::vector<index_t> starts = any_starts(made.keys.extents.front());
    EXPECT_TRUE(sorts_own_part(made, starts))
        << name_of(made.keys.format.dtype()) << " in parts " << testing::PrintToString(starts);
  }

  trial_maker maker{9};
};

INSTANTIATE_TEST_SUITE_P(, mpi_sort, every_device(), device_label);

TEST_P(mpi_sort, small_uneven_parts_equal_the_local_sort) {
  for (int round = 0; round < rounds(300); ++round) {
    expect_sorted(maker.make({maker.size_up_to(3000) - 1}, any_recipe()));
  }
}

TEST_P(mpi_sort, long_parts_equal_the_local_sort) {
  for (int round = 0; round < rounds(20); ++round) {
    expect_sorted(
        maker.make({20000 + maker.below(rank_count() < 4 ? 200000 : 40000)}, any_recipe()));
  }
}

TEST_P(mpi_sort, ties_keep_their_order_across_ranks) {
  for (const pattern keys : {pattern::all_equal, pattern::two_values, pattern::specials}) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_by_key}) {
      expect_sorted(maker.make({20000}, {.call = call, .type = sw::dtype::float32, .keys = keys}));
    }
  }
}

TEST_P(mpi_sort, segments_may_span_ranks) {
  for (int round = 0; round < rounds(150); ++round) {
    expect_sorted(maker.make_segments(maker.mixed_lengths(maker.below(12), 2000), any_recipe()));
  }
}

TEST_P(mpi_sort, one_rank_may_hold_everything) {
  const trial made = maker.make({500}, {.call = sort_kind::sort_by_key});
  for (const int holder : {0, rank_count() - 1}) {
    std::vector<index_t> starts(rank_count() + 1, 500);
    std::fill_n(starts.begin(), holder + 1, 0);
    EXPECT_TRUE(sorts_own_part(made, starts));
  }
}

TEST_P(mpi_sort, keys_may_lie_in_their_values_on_some_ranks_only) {
  struct record {
    int key;
    int tag;
  };
  const int rank = own_rank();
  const int mirror = rank_count() - 1 - rank;
  auto records = upload(std::vector<record>{{-2 * rank, 2 * rank}, {-2 * rank - 1, 2 * rank + 1}});
  auto apart = upload(std::vector{-2 * rank, -2 * rank - 1});
  const sw::view<int> keys = rank % 2 == 0 ? records.view().field(&record::key) : apart.view();

  sw::mpi::sort_by_key(MPI_COMM_WORLD, q(), keys, records);
  EXPECT_THAT(download(keys), testing::ElementsAre(-2 * mirror - 1, -2 * mirror));
  EXPECT_THAT(download(records.view().field(&record::tag)),
              testing::ElementsAre(2 * mirror + 1, 2 * mirror));
}

TEST_P(mpi_sort, it_keeps_to_its_communicator_and_away_from_the_callers_messages) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, -own_rank(), &half);
  int letter = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&letter, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);

  auto keys = upload(std::vector{rank_count(half) - 1 - own_rank(half)});
  sw::mpi::sort(half, q(), keys);
  EXPECT_THAT(download(keys), testing::ElementsAre(own_rank(half)));

  const int sent = 77;
  MPI_Send(&sent, 1, MPI_INT, own_rank(half), 0, half);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  EXPECT_EQ(letter, sent);
  MPI_Comm_free(&half);
}

TEST(mpi_huge, messages_beyond_2_to_the_31_bytes) {
  constexpr index_t count = 2100;
  constexpr index_t words = 1 << 17;
  sw::queue q{sw::device{"cpu"}};
  if (rank_count() != 2 || q.device().limits().memory_bytes < index_t{12} << 30) {
    GTEST_SKIP() << "it needs 2 ranks and 12 GiB";
  }
  // The ranks swap all their values, of 1 MiB each.
  const auto word = [](int rank, index_t i) { return rank * count * words + i; };
  std::vector<int> keys(count, 1 - own_rank());
  sw::array<index_t, 2> values{q, {count, words}};
  std::iota(values.data(), values.data() + values.size(), word(own_rank(), 0));

  sw::mpi::sort_by_key(MPI_COMM_WORLD, q, keys, values);
  EXPECT_THAT(keys, testing::Each(own_rank()));
  const std::span arrived{values.data(), static_cast<std::size_t>(values.size())};
  EXPECT_TRUE(std::ranges::all_of(
      arrived, [next = word(1 - own_rank(), 0)](auto value) mutable { return value == next++; }));
}

}  // namespace
