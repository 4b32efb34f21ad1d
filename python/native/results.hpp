// Room for the results that several functions have in common.

#pragma once

#include "call.hpp"

#include <stridewise/array_spec.hpp>

#include <vector>

namespace stridewise::python {

/// Of the type that was `asked` for, or else the framework's.
any_view positions(call& work, nb::handle out, const array_spec& usual, nb::handle asked);

/// `results` is as for `call::index_type`.
std::vector<any_view> keys_and_positions(call& work, nb::handle out,
                                         const values_and_indices& usual, nb::handle asked,
                                         const char* results);

/// For an `out` that the library would take in more than one shape.
void require_shape(const any_view& out, const integer_list& shape);

}  // namespace stridewise::python
