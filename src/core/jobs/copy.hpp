#pragma once

#include "core/jobs/all.hpp"

#include <stridewise/any_view.hpp>

namespace stridewise::detail {

/// The views have one shape and one element size, are not empty, and do not overlap.
copy_job make_copy_job(const any_const_view& from, const any_view& to);

/// Likewise, with each element taken from the position along `axis` that `indices` gives. `from`
/// may have another extent there, and 1 elsewhere. The indices repeat along trailing axes that they
/// lack.
gather_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                           const any_view& to, int axis);

}  // namespace stridewise::detail
