// Reads options from Python objects, with errors that name the option.

#pragma once

#include "bindings.hpp"

#include <stridewise/axis_list.hpp>
#include <stridewise/op.hpp>
#include <stridewise/quantile_method.hpp>
#include <stridewise/searchsorted.hpp>
#include <stridewise/sort_options.hpp>

#include <optional>
#include <string>

namespace stridewise::python {

/// What `str` gives.
std::string text(nb::handle object);

/// Or a tuple.
bool is_list(nb::handle object);

int read_axis(nb::handle axis);
std::optional<int> read_axis_or_none(nb::handle axis);
/// None, an axis, or a tuple or list of them.
axis_list read_axes(nb::handle axes);
index_t read_count(const char* name, nb::handle count);
/// A count that is not negative.
index_t read_size(const char* name, nb::handle size);
dtype read_dtype(nb::handle type);
bool read_flag(const char* name, nb::handle flag);
order read_order(const char* name, nb::handle descending);
nan_position read_nans(nb::handle nans);
bit_range read_bits(nb::handle bits);
op read_op(nb::handle operation);
side read_side(nb::handle end);
quantile_method read_method(nb::handle method);

}  // namespace stridewise::python
