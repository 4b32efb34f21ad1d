#pragma once

#include "core/runtime/pipeline.hpp"

// Reductions and scans of segments, on aligned views that do not overlap.

namespace stridewise::detail {

/// `to` has an entry along `axis` for each segment, and is not empty.
void reduce_segments(const pipeline& work, const any_const_view& from, const any_view& to, int axis,
                     const arithmetic& math, const any_const_view& offsets,
                     device_count count = {});

/// `to` is not empty, and may be the very same memory as `from`.
void scan_segments(const pipeline& work, const any_const_view& from, const any_view& to, int axis,
                   const arithmetic& math, const any_const_view& offsets, bool exclusive);

/// For a call with nothing to write: only looks for bad offsets into lanes of `length`.
void check_offsets_alone(pipeline work, const any_const_view& offsets, index_t length);

}  // namespace stridewise::detail
