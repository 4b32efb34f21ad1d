#pragma once

#include "core/layout/range.hpp"
#include "mpi/group.hpp"

#include <stridewise/sort.hpp>

#include <optional>
#include <vector>

namespace stridewise::detail::mpi {

/// What every rank knows of the whole sequence.
struct sequence {
  /// Where each rank's elements begin, and then where the last rank's end.
  std::vector<index_t> starts;
  /// Of the segments. With none given, the whole is one.
  std::vector<index_t> offsets;
  /// Where each key lies within its value, if that is the same on all ranks.
  std::optional<index_t> key_offset;

  index_range part_of(int rank) const { return {starts[rank], starts[rank + 1]}; }
  /// The segment that has elements on both sides of `boundary`, or else an empty range there.
  index_range segment_across(index_t boundary) const;
  /// The offsets of the segments that reach into `part`, cut to it and counted from its start.
  std::vector<index_t> offsets_within(index_range part) const;
};

/// The bytes of values for each key, whether or not there are any keys.
index_t value_bytes(const sort_call& call);

/// Checks each rank's arguments, and that they agree. Throws on all ranks or none.
sequence agree_on_sequence(group& ranks, queue& q, const sort_call& call);

}  // namespace stridewise::detail::mpi
