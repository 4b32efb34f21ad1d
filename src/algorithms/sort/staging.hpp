#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/sort.hpp>

#include <optional>

namespace stridewise::detail {

/// The views that a back end sorts: the caller's, or copies in scratch of those that it does not
/// take.
struct sort_operands {
  any_const_view keys;
  std::optional<any_view> sorted;
  std::optional<any_view> payload;
  /// The payload in the shape of the caller's indices or values, if it is in scratch.
  std::optional<any_view> staged_payload{};
};

/// Copies inputs to scratch, and reserves outputs there, wherever that is needed.
sort_operands stage(pipeline& work, const sort_call& call);
/// Copies the outputs that are in scratch to the caller's.
void write_back(const pipeline& work, const sort_operands& views, const sort_call& call);

index_t bytes_for_each_key(const any_const_view& values, const any_const_view& keys);

}  // namespace stridewise::detail
