#include "mpi/ranks.hpp"
#include "support/heap.hpp"

#include <numeric>

namespace {

/// The last rank is the one at fault.
class mpi_errors : public on_device {
 protected:
  void SetUp() override {
    on_device::SetUp();
    if (IsSkipped()) return;
    std::iota(unsorted.rbegin(), unsorted.rend(), (rank_count() - 1 - own_rank()) * size);
    keys = upload(unsorted);
    values = upload(unsorted);
  }

  /// Nothing was written, and the next sort works.
  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(download(keys), unsorted);
    EXPECT_EQ(download(values), unsorted);
    sw::mpi::sort(MPI_COMM_WORLD, q(), keys);
    EXPECT_EQ(download(keys).front(), own_rank() * size);
  }

  static std::string at_fault(const std::string& problem) {
    return ": on rank " + std::to_string(rank_count() - 1) + ": " + problem;
  }

  auto sorting(const sw::any_view& odd_keys, const sw::sort_options& odd_options = {}) {
    return [=, this] {
      is_last_rank() ? sw::mpi::sort(MPI_COMM_WORLD, q(), odd_keys, odd_options)
                     : sw::mpi::sort(MPI_COMM_WORLD, q(), keys);
    };
  }

  static constexpr unsigned size = 40000;
  std::vector<unsigned> unsorted = std::vector<unsigned>(size);
  sw::array<unsigned> keys;
  sw::array<unsigned> values;
};

INSTANTIATE_TEST_SUITE_P(, mpi_errors, every_device(), device_label);

TEST_P(mpi_errors, a_bad_argument_on_one_rank_throws_on_all) {
  const sw::any_view all = keys;
  EXPECT_THAT(sorting(all.reshaped({2, size / 2})),
              refuses("mpi::sort" + at_fault("keys has shape (2, 20000) but must have one axis")));
  EXPECT_THAT(sorting(all, {.axis = 1}), refuses<sw::axis_error>(at_fault("axis")));
  EXPECT_THAT(sorting(all, {.bits = {0, 33}}), refuses(at_fault("bits [0, 33)")));
  EXPECT_THAT(sorting(all.as({sw::dtype::opaque, 4})), refuses<sw::type_error>(at_fault("keys")));
  EXPECT_THAT(sorting(all.slice(0, 0, 1).broadcast({9})), refuses(at_fault("keys")));
  const auto too_few_values = [&] {
    sw::mpi::sort_by_key(MPI_COMM_WORLD, q(), keys, values.view().slice(0, is_last_rank(), size));
  };
  EXPECT_THAT(too_few_values, refuses(at_fault("values has shape (39999,)")));
}

TEST_P(mpi_errors, ranks_must_agree) {
  if (rank_count() == 1) return;
  const sw::any_view all = keys;
  EXPECT_THAT(sorting(all.as(sw::dtype::int32)),
              refuses<sw::type_error>(at_fault("keys has type int32, but uint32 on rank 0")));
  EXPECT_THAT(sorting(all, {.order = sw::order::descending}), refuses(at_fault("order differs")));
  EXPECT_THAT(sorting(all, {.nans = sw::nan_position::first}), refuses(at_fault("nans differs")));
  EXPECT_THAT(sorting(all, {.bits = {0, 31}}), refuses(at_fault("bits differs")));
  const auto two_calls = [&] {
    is_last_rank() ? sw::mpi::sort_by_key(MPI_COMM_WORLD, q(), keys, values)
                   : sw::mpi::sort(MPI_COMM_WORLD, q(), keys);
  };
  EXPECT_THAT(two_calls, refuses(at_fault("values is uint32 with 4 bytes a key, but absent")));
  const auto offsets = upload(std::vector{0, is_last_rank() ? 5 : 6});
  EXPECT_THAT([&] { sw::mpi::sort(MPI_COMM_WORLD, q(), keys, {.segments = offsets}); },
              refuses(at_fault("segments differs")));
}

TEST_P(mpi_errors, offsets_end_within_the_whole) {
  const unsigned whole = size * rank_count();
  const auto offsets = upload(std::vector{0U, whole + 1});
  EXPECT_THAT([&] { sw::mpi::sort(MPI_COMM_WORLD, q(), keys, {.segments = offsets}); },
              refuses<sw::index_error>("to " + std::to_string(whole) + " (the number of keys)"));
}

TEST_P(mpi_errors, an_earlier_fault_on_one_rank_throws_on_all) {
  if (q().device().kind() == sw::device_kind::cpu) GTEST_SKIP() << "no fault waits on the CPU";
  auto numbers = upload<int>({is_last_rank() ? 7 : 0});
  sw::take_along_axis(q(), numbers, numbers, numbers);
  EXPECT_THAT([&] { sw::mpi::sort(MPI_COMM_WORLD, q(), keys); },
              refuses<sw::index_error>("take_along_axis: indices holds 7"));
}

TEST_P(mpi_errors, the_communicator_must_be_one_group) {
  EXPECT_THAT([&] { sw::mpi::sort(MPI_COMM_NULL, q(), keys); }, refuses("MPI_COMM_NULL"));
  if (rank_count() == 1) return;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm both = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - own_rank() % 2, 0, &both);
  EXPECT_THAT([&] { sw::mpi::sort(both, q(), keys); }, refuses("intercommunicator"));
  MPI_Comm_free(&both);
  MPI_Comm_free(&half);
}

TEST_P(mpi_errors, no_scratch_on_one_rank_throws_on_all) {
  const auto allocator = std::make_shared<recording_allocator>(q().device());
  allocator->allowed = is_last_rank() ? 0 : 1;
  sw::queue limited{q().device(), allocator};
  EXPECT_THAT([&] { sw::mpi::sort_by_key(MPI_COMM_WORLD, limited, keys, values); },
              refuses<sw::out_of_memory>(at_fault("cannot allocate")));
  EXPECT_EQ(allocator->outstanding, 0);
}

TEST(mpi_heap, each_failed_allocation_on_one_rank_throws_on_all_and_writes_nothing) {
  sw::queue q{sw::device{"cpu"}};
  const std::vector unsorted{-2 * own_rank(), -2 * own_rank() - 1};
  const std::vector offsets{0, 2 * rank_count()};
  for (const bool with_segments : {false, true}) {
    sw::sort_options options;
    if (with_segments) options.segments = offsets;
    std::vector keys = unsorted;
    std::vector values = unsorted;
    int failures = 0;
    for (bool sorted = false; !sorted;) {
      if (is_last_rank()) fail_heap_after(failures);
      try {
        sw::mpi::sort_by_key(MPI_COMM_WORLD, q, keys, sw::view{values}.reversed(0), options);
        sorted = true;
      } catch (const sw::out_of_memory&) {
        ++failures;
        EXPECT_EQ(keys, unsorted);
        EXPECT_EQ(values, unsorted);
      }
    }
    EXPECT_FALSE(heap_has_failed());
    EXPECT_GT(failures, 10);
    EXPECT_EQ(keys.back(), -2 * (rank_count() - 1 - own_rank()));
  }
}

}  // namespace
