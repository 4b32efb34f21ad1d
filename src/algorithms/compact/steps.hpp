#pragma once

#include "core/runtime/pipeline.hpp"

#include <optional>

// What the calls built on compaction share. The views are aligned, and no output overlaps an input.

namespace stridewise::detail {

/// A job that only counts, to which the caller adds outputs. `keys` is not empty. It is one lane,
/// or a table whose rows have no gaps, and `count` is a single `int64`.
compact_job make_compact_job(const any_const_view& keys, compact_job::rule picks,
                             const any_view& count);

/// The job for the runs of `keys`, in which all NaNs tie.
compact_job runs_of(pipeline& work, const any_const_view& keys, const any_view& count);

device_count as_count(const any_const_view& count);

/// Room for the offsets of up to so many runs in a lane of `length`.
any_view reserve_offsets(pipeline& work, index_t capacity, index_t length);

/// Writes to `to` the slices of `from` along `axis` that the first `count` positions name. Those
/// have rank 1 and no gaps, and are at least as many as `to` has room for.
void gather_first(const pipeline& work, const any_const_view& from, const any_const_view& positions,
                  const any_view& to, int axis, device_count count);

/// The first positions along one axis, or all if there are fewer.
any_view at_most(const any_view& view, int axis, index_t extent);

/// Stably sorts `keys` into `sorted`, and returns `values` in the same order. They have the keys'
/// shape, and may have more axes at the end.
any_const_view sort_with_values(pipeline& work, const any_const_view& keys, const any_view& sorted,
                                const any_const_view& values, int axis);

}  // namespace stridewise::detail
