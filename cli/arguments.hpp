#pragma once

#include "commands.hpp"

#include <string>
#include <string_view>
#include <vector>

// Each turns the text of an option into its value, or throws an `argument_error` that quotes it.

namespace stridewise::cli {

/// A path, or `-` for standard input.
std::string parse_input(std::string_view text);
/// A path that does not promise another format than `.npy`, or `-` for standard output.
std::string parse_output(std::string_view text);
index_t parse_count(std::string_view text);
/// A number, perhaps with a fraction and a unit.
index_t parse_memory(std::string_view text);
std::vector<index_t> parse_shape(std::string_view text);
axis_list parse_axes(std::string_view text);
std::vector<double> parse_fractions(std::string_view text);
quantile_method parse_method(std::string_view text);
bit_range parse_bits(std::string_view text);
nan_position parse_nans(std::string_view text);
dtype parse_index_type(std::string_view text);
npy::element parse_type(std::string_view text);
std::vector<field_choice> parse_fields(std::string_view text);

}  // namespace stridewise::cli
