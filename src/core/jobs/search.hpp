#pragma once

#include "core/jobs/key_parts.hpp"
#include "core/layout/lanes.hpp"

#include <algorithm>

namespace stridewise::detail {

/// Writes, for each value, how many keys of its lane's table come before it. If the table is not
/// sorted, that is any number from 0 to its length.
struct search_job {
  static constexpr bool takes_scratch = true;

  lanes shape;  ///< Of the values and the indices.
  operand values;
  operand indices;  ///< Aligned.
  index_t index_size = 0;
  operand table;
  index_t table_length = 0;  ///< Above 0.
  key_parts parts;
  bool passes_ties = false;  ///< Whether keys that tie with a value come before it.

  /// Whether all lanes have the same table.
  bool shares_table() const {
    return std::all_of(table.outer_strides, table.outer_strides + shape.outer_rank,
                       [](index_t stride) { return stride == 0; });
  }
};

}  // namespace stridewise::detail
