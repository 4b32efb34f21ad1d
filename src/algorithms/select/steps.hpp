#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/sort_options.hpp>

#include <optional>

// How core composes selections from a back end's jobs. The arguments have been checked, nothing is
// empty, and the axis counts from 0.

namespace stridewise::detail {

/// The outputs have the shape of `keys` but along the axis, where they have k entries, or one if
/// only the `last` is written.
struct select_call {
  sort_options options;
  any_const_view keys;
  index_t k = 0;
  selection written = selection::by_key;
  std::optional<any_view> values{};
  any_view indices;
};

/// For any keys, any k, and outputs at any alignment that may overlap the keys.
void select_steps(pipeline work, const select_call& call);

}  // namespace stridewise::detail
