#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/top_k.hpp>

#include <optional>

namespace stridewise::detail {

/// The arguments have been checked, k is above 0, and the axis counts from 0.
void top_k_steps(pipeline work, const any_const_view& keys, const std::optional<any_view>& values,
                 const any_view& indices, const top_k_options& options);

}  // namespace stridewise::detail
