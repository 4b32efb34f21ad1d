#pragma once

#include "core/runtime/pipeline.hpp"

namespace stridewise::detail {

/// `keys` is one lane that is not empty. The other views are aligned, and the outputs overlap no
/// input and have room for no more results than there are keys. `count` is a single `int64`.
void reduce_by_key_steps(pipeline work, const any_const_view& keys, const any_const_view& values,
                         const any_view& distinct, const any_view& results, const any_view& count,
                         const arithmetic& math);

}  // namespace stridewise::detail
