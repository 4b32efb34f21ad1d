#pragma once

#include "commands.hpp"
#include "npy/raw.hpp"

#include <memory>

namespace stridewise::cli {

/// Opens the input, and checks that it has the request's axis. If `written_back`, its elements go
/// to the output, so `.npy` must have a type for them.
std::unique_ptr<npy::reader> open_input(const file_request& request, bool written_back,
                                        const npy::waiting_room& room);

/// Whether the input, which is no pipe, is an archive of which one member is read.
bool reads_archive(const file_request& request);

/// Counted from 0.
int axis_of(const file_request& request, const npy::header& input);

/// Opens the offsets of segments, if there are any. Only the sort checks their values.
std::unique_ptr<npy::reader> open_offsets(const sort_request& request, const npy::header& input);

}  // namespace stridewise::cli
