// Room for the results that several functions have in common.

#pragma once

#include "call.hpp"

#include <stridewise/array_spec.hpp>
#include <stridewise/op.hpp>

#include <optional>
#include <vector>

namespace stridewise::python {

/// Of the type that was `asked` for, or else the framework's.
any_view positions(call& work, nb::handle out, const array_spec& usual, nb::handle asked);

/// `results` is as for `call::index_type`.
std::vector<any_view> keys_and_positions(call& work, nb::handle out,
                                         const values_and_indices& usual, nb::handle asked,
                                         const char* results);

/// The type of the `results` of a reduction or a scan of `from`, whose `usual` one is NumPy's.
dtype arithmetic_type(const call& work, const char* results, op operation, nb::handle asked,
                      dtype from, dtype usual);

/// The library combines narrower integers into 64 bits, whose low half is their result in 32. This
/// is the type that it must write in place of `to`, if there is one.
std::optional<dtype> wider_type(op operation, dtype from, dtype to);

/// As in NumPy, a new array of rank 0 becomes a scalar.
nb::object scalar_if_single(const call& work, nb::handle out, const any_view& view,
                            nb::object result);

/// For an `out` that the library would take in more than one shape.
void require_shape(const any_view& out, const integer_list& shape);

}  // namespace stridewise::python
