#pragma once

#include "commands.hpp"

#include <optional>
#include <string>
#include <vector>

// Each throws `usage_error` if writing `output` would destroy data that the user has not given up.

namespace stridewise::cli {

/// Returns the request's output and any `second` one, which `option` names, having checked that
/// they differ. Throws `error` unless both can be written.
std::vector<std::string> rehearse_outputs(const file_request& request, const std::string& option,
                                          const std::optional<std::string>& second);

/// An output may replace the input only if all of that is read, and only once it has been.
void spare_input(const file_request& request, const npy::header& input, const std::string& output);

void spare_offsets(const sort_request& request);

/// For results that cannot stand in for the keys: throws `usage_error` if `output` is the input.
void keep_input(const file_request& request, const std::string& output);

}  // namespace stridewise::cli
