#pragma once

#include <stridewise/sort.hpp>

#include <mpi.h>

// Sorts of one sequence that is spread over the ranks of a communicator, in the order of the ranks.
// Link `stridewise::mpi`.
//
// Every rank makes the call, with a view of one axis on its own queue's device, and with the same
// element types and options. It keeps its number of elements, which may be 0, and gets the bytes
// that a local sort of the whole sequence would put there. `options.segments` counts from the start
// of the whole. The call has finished when it returns.
//
// What one rank throws, all throw. If an argument is refused or memory cannot be had, no rank has
// written anything. A failure of MPI itself ends the job.

namespace stridewise {
namespace detail::mpi {

void sort(MPI_Comm comm, queue& q, const sort_call& call);

}  // namespace detail::mpi

namespace mpi {

/// Sorts the `keys` of all ranks in place.
template <class Keys>
void sort(MPI_Comm comm, queue& q, Keys&& keys, const sort_options& options = {}) {
  detail::mpi::sort(comm, q, {"mpi::sort", options, detail::key_input(keys), detail::output(keys)});
}

/// Also moves `values` with their keys. They may have more axes, and the keys may be a field of
/// them.
template <class Keys, class Values>
void sort_by_key(MPI_Comm comm, queue& q, Keys&& keys, Values&& values,
                 const sort_options& options = {}) {
  detail::mpi::sort(comm, q,
                    {"mpi::sort_by_key",
                     options,
                     detail::key_input(keys),
                     detail::output(keys),
                     {},
                     detail::output(values)});
}

}  // namespace mpi
}  // namespace stridewise
