#pragma once

#include "core/runtime/checks.hpp"

#include <initializer_list>
#include <optional>

// Checks of the integers that a call reads or writes, and of the shapes that go with them.

namespace stridewise::detail {

/// Indices that a call follows.
void check_index_input(const checker& check, const argument& indices);
/// An output of 32- or 64-bit integers, which must hold numbers up to `greatest`.
void check_index_output(const checker& check, const argument& integers, index_t greatest);
/// The same for a single one.
void check_count(const checker& check, const any_view& count, index_t greatest);
/// The offsets that cut lanes into segments.
void check_offsets(const checker& check, const any_const_view& segments);

void check_rank_1(const checker& check, const argument& checked);
void check_length(const checker& check, const argument& checked, index_t length);

/// Checks that no two of the outputs that are present overlap.
void check_disjoint(const checker& check, std::initializer_list<std::optional<argument>> outputs);

/// The narrowest type that a sort can number a lane with.
dtype index_type_for(index_t length);

}  // namespace stridewise::detail
