#pragma once

#include "core/runtime/pipeline.hpp"

// Copies in scratch that let keys of different types, or complex NaNs, be compared.

namespace stridewise::detail {

/// A type in which numbers compare as in the one that NumPy promotes both to. Neither is a time,
/// unless both are.
dtype common_type(dtype a, dtype b);

/// Between aligned views that are not empty, of types that a `convert_step` takes.
void convert(const pipeline& work, const any_const_view& from, const any_view& to);

/// The numbers as a type that `common_type` gave, or as `float64` if they are real. They are
/// aligned, and are returned as they are if they have that type.
any_const_view converted(pipeline& work, const any_const_view& numbers, dtype type);

/// A sort tells complex NaNs apart by their other part, but in the result they all tie. Other keys
/// are returned as they are. A copy is dense along `axis`.
any_const_view with_one_nan(pipeline& work, const any_const_view& keys, int axis);

}  // namespace stridewise::detail
