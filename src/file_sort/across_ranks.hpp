#pragma once

#include "file_sort/ordering.hpp"
#include "mpi/group.hpp"
#include "npy/reader.hpp"

#include <stridewise/queue.hpp>

#include <filesystem>

namespace stridewise::file_sort {

/// Collective. Each rank reads an equal part of an array with one axis, and writes the same part of
/// the sorted array. The output appears whole or not at all, and what one rank throws, all throw.
void sort_across_ranks(detail::mpi::group& ranks, queue& q, npy::npy_reader& input,
                       const ordering& order, const std::filesystem::path& output);

}  // namespace stridewise::file_sort
