#pragma once

#include "file_sort/spill.hpp"

#include <vector>

namespace stridewise::file_sort {

/// A row-major array of `shape`, in column-major order. It takes `memory_bytes`, or two elements.
npy::scratch_file transpose(const npy::scratch_file& array, const std::vector<index_t>& shape,
                            index_t memory_bytes, const spill_place& spill);

}  // namespace stridewise::file_sort
