#pragma once

#include "mpi/group.hpp"
#include "npy/buffer.hpp"
#include "npy/header.hpp"

#include <filesystem>

// Both are collective, and what one rank throws, all throw.

namespace stridewise::file_sort {

/// Throws now whatever can be known to stop `write_together`, and changes nothing.
void rehearse_shared_output(detail::mpi::group& ranks, const std::filesystem::path& path);

/// Writes one `.npy` file whole or not at all. The rank's `own` elements start at element `first`.
void write_together(detail::mpi::group& ranks, const std::filesystem::path& path,
                    const npy::header& head, index_t first, const npy::buffer& own);

}  // namespace stridewise::file_sort
