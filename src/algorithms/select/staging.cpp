#include "algorithms/select/staging.hpp"

#include "core/layout/queries.hpp"

#include <algorithm>

namespace stridewise::detail {
namespace {

/// Transposed lanes take a sixth of the input's room.
constexpr index_t parts = 6;
/// A thinner part would be read in pieces of cache lines, as the lanes themselves are.
constexpr index_t thinnest_part = 4;
/// Fewer bytes are transposed at once.
constexpr index_t small_input = 1 << 20;

}  // namespace

select_limits limits_for(const pipeline& work, const any_const_view& keys, int axis, index_t k) {
  const index_t length = keys.extent(axis);
  return work.device().limits_of_select(
      {keys.element_size(), keys.size() / length, length, k, lanes_cross(keys, axis)});
}

any_view staged_output(pipeline& work, const any_view& output, const any_const_view& keys) {
  if (is_aligned(output) && !work.overlap(keys, output)) return output;
  return work.reserve(output, output.format());
}

lane_range first_part(const pipeline& work, const any_const_view& keys, int axis) {
  if (!lanes_cross(keys, axis) ||
      keys.extent(axis) <= limits_for(work, keys, axis).longest_crossed_lane) {
    return {};
  }
  const int widest = std::ranges::max(memory_order(layout_of(keys), axis), {},
                                      [&](int other) { return keys.extent(other); });
  const index_t extent = keys.extent(widest);
  if (extent < parts * thinnest_part) return {};
  return {widest, 0, keys.size() <= small_input / keys.element_size() ? extent : extent / parts};
}

}  // namespace stridewise::detail
