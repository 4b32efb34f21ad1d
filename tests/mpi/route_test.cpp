// Which memory MPI is handed, as its profiling interface shows.

#include "core/runtime/scratch.hpp"
#include "mpi/ranks.hpp"
#include "mpi/reach.hpp"

#include <numeric>

namespace {

const void* last_sent = nullptr;

SUITE_ON_CPU_AND_CUDA(mpi_route);

constexpr int size = 1 << 20;

/// Has the ranks swap whole shards.
void expect_route(sw::queue& q, sw::view<int> keys, bool direct) {
  std::vector<int> host(size);
  std::iota(host.begin(), host.end(), -own_rank() * size);
  sw::copy(q, host, keys);
  sw::mpi::sort(MPI_COMM_WORLD, q, keys);
  std::vector<int> sorted(size);
  sw::copy(q, keys, sorted);
  std::iota(host.begin(), host.end(), (own_rank() + 1 - rank_count()) * size);
  EXPECT_EQ(sorted, host);

  // The middle one of an odd number of ranks sends nothing.
  if (2 * own_rank() + 1 == rank_count()) return;
  EXPECT_EQ(last_sent == keys.data(), direct);
}

TEST_P(mpi_route, keys_go_through_the_host_only_if_mpi_cannot_take_them) {
  sw::array<int> keys{q(), size};
  const bool known = sw::detail::mpi::mpi_knows(*sw::detail::backend_of(q()));
  expect_route(q(), keys.view(), q().device().kind() == sw::device_kind::cpu || known);
}

TEST_P(mpi_route, keys_from_a_streams_pool_always_go_through_the_host) {
  const sw::detail::allocation pooled =
      sw::detail::borrow_scratch("test", *sw::detail::backend_of(q()), size * sizeof(int));
  sw::queue own{q().device()};
  q().wait();
  expect_route(own, {reinterpret_cast<int*>(pooled.start.pointer()), size},
               q().device().kind() == sw::device_kind::cpu);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  last_sent = buffer;
  return PMPI_Isend(buffer, count, type, peer, tag, comm, request);
}
