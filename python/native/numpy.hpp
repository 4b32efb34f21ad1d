// NumPy's commonest arrays are read and made here, since a small sort takes no longer than the
// Python code that handles all the others.

#pragma once

#include "view.hpp"

#include <optional>

namespace stridewise::python {

/// The view of `x` if it is an `ndarray` of plain numbers in this machine's byte order, and may be
/// so used.
std::optional<any_view> view_of_plain_numpy(nb::handle x, use how);

/// A new array of `type`, or with none of the type of `like`.
nb::object empty_numpy(const integer_list& shape, std::optional<dtype> type, nb::handle like);
void* start_of_numpy(nb::handle array);

}  // namespace stridewise::python
