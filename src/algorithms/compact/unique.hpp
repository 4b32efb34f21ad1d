#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/unique.hpp>

namespace stridewise::detail {

/// `keys` has at least one position along `axis`. The outputs are aligned, and have no more
/// capacity than there are keys. `count` is a single `int64`.
void unique_steps(pipeline work, const any_const_view& keys, int axis, const any_view& distinct,
                  const any_view& count, const unique_options& more);

}  // namespace stridewise::detail
