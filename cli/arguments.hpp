#pragma once

#include "commands.hpp"

#include <string_view>
#include <vector>

// Each turns the text of an option into its value, or throws an `argument_error` that quotes it.

namespace stridewise::cli {

index_t parse_count(std::string_view text);
/// A number, perhaps with a fraction and a unit.
index_t parse_memory(std::string_view text);
std::vector<index_t> parse_shape(std::string_view text);
bit_range parse_bits(std::string_view text);
nan_position parse_nans(std::string_view text);
dtype parse_index_type(std::string_view text);
npy::element parse_type(std::string_view text);
std::vector<field_choice> parse_fields(std::string_view text);

}  // namespace stridewise::cli
