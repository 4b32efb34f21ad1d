#include "core/layout/scratch_layout.hpp"

#include <stridewise/detail/require.hpp>

namespace stridewise::detail {

index_t scratch_layout::add(index_t count, index_t element_size) {
  constexpr index_t part_alignment = 256;
  constexpr index_t beyond_any_memory = index_t{1} << 60;
  if (element_size > 0 && count > (beyond_any_memory - bytes_) / element_size) {
    throw out_of_memory(
        message("cannot allocate ", count, " elements of ", element_size, " bytes"));
  }
  const index_t offset = bytes_;
  bytes_ += (count * element_size + part_alignment - 1) / part_alignment * part_alignment;
  return offset;
}

}  // namespace stridewise::detail
