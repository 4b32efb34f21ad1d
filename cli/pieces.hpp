#pragma once

#include "commands.hpp"
#include "file_sort/resources.hpp"
#include "progress_line.hpp"

#include <string>
#include <vector>

// What the commands that can work in pieces share.

namespace stridewise::cli {

/// The result shows its progress on `line`, which must outlive it.
file_sort::resources resources_for(const pieces_request& request,
                                   const std::vector<std::string>& outputs, progress_line& line);

/// For a raw pipe that must be counted before the work starts.
npy::waiting_room waiting_room_in(const file_sort::resources& means);

}  // namespace stridewise::cli
