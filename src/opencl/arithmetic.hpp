#pragma once

#include "core/jobs/arithmetic.hpp"
#include "core/jobs/tiling.hpp"
#include "opencl/runtime/stream.hpp"

// What the jobs that combine numbers share.

namespace stridewise::detail::opencl {

/// Adds two macros: the type of `stored` elements, and what widens one to the accumulator of
/// `math`.
macros with_widening(const macros& others, std::string_view type_macro,
                     std::string_view function_macro, dtype stored, const arithmetic& math);

/// For the kernel `name` in `file`. Throws `limit_error` if it needs doubles that the device lacks.
kernel_variant arithmetic_variant(const stream& on, std::string_view file, const char* name,
                                  const arithmetic& math, index_t items);

/// Tiles that suit `from` and `other_operand`, and give each work-item a part of only one lane
/// wherever a lane is cut.
tiling tiles_along_lanes(const arithmetic_job& job, index_t longest_span, group_shape shape,
                         int other_operand, const operand& third = {});

/// What a group of one work-item reduces or scans.
index_t serial_chunk(const arithmetic& math);

}  // namespace stridewise::detail::opencl
