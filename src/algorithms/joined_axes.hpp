#pragma once

#include "core/layout/per_axis.hpp"
#include "core/runtime/pipeline.hpp"

#include <stridewise/axis_list.hpp>

#include <optional>

// Lanes that run through several axes.

namespace stridewise::detail {

/// The axes from `begin` to `end`, without `skipped`.
per_axis<int> axis_range(int begin, int end, int skipped = -1);

/// Checks a list of axes, and orders them from the widest stride to the narrowest.
per_axis<int> resolve_axes(const char* call, const any_layout& layout, const axis_list& axes);

/// The other axes, and then one that runs through the `joined` ones, of which the last moves
/// fastest. It is absent if the strides do not allow that.
std::optional<any_layout> join_axes(const any_layout& layout, const per_axis<int>& joined);

/// The same for a view, which is copied to scratch if it must be.
any_const_view with_axes_joined(pipeline& work, const any_const_view& view,
                                const per_axis<int>& joined);

/// All the elements as one lane, in row-major order.
any_const_view flattened(pipeline& work, const any_const_view& view);

}  // namespace stridewise::detail
