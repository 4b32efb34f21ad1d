#pragma once

#include "core/runtime/checks.hpp"

#include <stridewise/sort.hpp>

#include <optional>

// Each throws `argument_error` unless the device can run the call.

namespace stridewise::detail {

/// Returns the axis, counted from 0.
int check_sort(const backend& device, const sort_call& call);

void check_keys(const checker& check, const argument& keys);
/// They are to number lanes of `length` keys.
void check_indices(const checker& check, const any_view& indices, index_t length);
void check_segments(const checker& check, const std::optional<any_const_view>& segments,
                    const any_const_view& keys);

}  // namespace stridewise::detail
