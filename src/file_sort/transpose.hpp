#pragma once

#include "file_sort/spill.hpp"

namespace stridewise::file_sort {

/// The columns of a row-major `table`, one after another. It takes `memory_bytes`, or two elements.
npy::scratch_file transpose(const npy::scratch_file& table, index_t columns, index_t memory_bytes,
                            const spill_place& spill);

}  // namespace stridewise::file_sort
