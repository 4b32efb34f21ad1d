#pragma once

#include "commands.hpp"
#include "npy/npy.hpp"

#include <string>

namespace stridewise::cli {

/// Reads the input, and checks that it has the request's axis. If `written_back`, its elements go
/// to the output, so `.npy` must have a type for them.
npy::contents load_input(const file_request& request, bool written_back);

/// Reads the offsets of segments. Only the sort checks their values.
npy::contents load_offsets(const std::string& path);

}  // namespace stridewise::cli
