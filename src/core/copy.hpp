#pragma once

#include "core/jobs.hpp"

#include <stridewise/any_view.hpp>

namespace stridewise::detail {

/// The views have one shape and one element size, are not empty, and do not overlap.
copy_job make_copy_job(const any_const_view& from, const any_view& to);

/// Likewise, with each element taken from the position along `axis` that `indices` gives. The
/// indices may lack trailing axes, along which they repeat.
copy_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                         const any_view& to, int axis);

/// Runs a job on the host's threads: the CPU's copy, and the host's half of a transfer.
void copy_on_host(const copy_job& job);

}  // namespace stridewise::detail
