#pragma once

#include <stridewise/any_view.hpp>

#include <ostream>

namespace stridewise::cli {

/// Prints a line for each row of a matrix on the host, with tabs between its numbers. A float gets
/// the fewest digits that tell it from its neighbours, and a time is a count of its unit. The type
/// is not complex, nor a float of 16 bits.
void print_table(std::ostream& out, const any_const_view& matrix);

}  // namespace stridewise::cli
