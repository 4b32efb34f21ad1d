#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/stridewise.hpp>

/// Copies the first elements along `axis`, as many as the sum of `parts`. Only the device learns
/// that.
inline void copy_first(stridewise::queue& q, const stridewise::any_const_view& from,
                       const stridewise::any_view& to, int axis,
                       const stridewise::any_const_view& parts, const stridewise::any_view& count) {
  using namespace stridewise::detail;
  stridewise::reduce(q, parts, count, stridewise::op::sum);
  pipeline::run("copy_first", *backend_of(q), [&](const pipeline& work) {
    work.submit(make_copy_first_job(from, to, axis, {layout_of(count).origin}));
  });
}
