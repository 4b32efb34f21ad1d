#include "cuda/tile/plan.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace stridewise::detail::cuda {
namespace {

/// How many threads lie side by side along an axis, if `busy` already do along denser ones. Part of
/// an axis takes a power of two, which keeps warps in step with memory's lines.
index_t threads_along(index_t span, index_t busy) {
  if (span * busy <= tile_threads) return span;
  return std::bit_floor(tile_threads / static_cast<std::uint32_t>(busy));
}

tile_move advanced(const tile_move& from, const tile_move& unit, index_t count) {
  const auto small = static_cast<std::uint32_t>(count);
  return {from.offset + count * unit.offset, from.slot + small * unit.slot,
          from.coordinates + small * unit.coordinates};
}

void add_axis(tile_walk& walk, index_t span, const tile_move& unit) {
  const index_t threads = threads_along(span, walk.busy_threads);
  walk.busy_threads *= static_cast<int>(threads);
  if (threads > 1) walk.thread_axes[walk.thread_rank++] = {divisor{threads}, unit};
  const int earlier = walk.step_count;
  for (index_t position = threads; position < span; position += threads) {
    for (int i = 0; i < earlier; ++i) {
      walk.steps[walk.step_count++] = advanced(walk.steps[i], unit, position);
    }
  }
}

}  // namespace

index_t steps_in(const tiling& tiles, const tiling::axis_order& order) {
  index_t busy = 1;
  index_t steps = 1;
  for (const int number : order) {
    const index_t span = tiles.axes()[number].span;
    const index_t threads = threads_along(span, busy);
    busy *= threads;
    if (threads < span) steps *= (span + threads - 1) >> std::countr_zero<std::uint64_t>(threads);
  }
  return steps;
}

template <int Operands>
tile_plan<Operands> make_plan(const tiling& tiles, const std::array<walk_request, Operands>& walks,
                              const tiling::axis_order& grid_order, std::span<const index_t> slots,
                              bool reduces) {
  tile_plan<Operands> plan;
  plan.blocks = blocks_for(tiles);
  const auto axes = tiles.axes();

  std::array<std::uint32_t, max_rank + 1> fields{};
  plan.room = plan.guards = guard_of_nowhere;
  std::uint32_t field = 1;
  for (std::size_t number = 0; number < axes.size(); ++number) {
    const auto span = static_cast<std::uint32_t>(axes[number].span);
    if (span == 1) continue;
    const std::uint32_t guard = field * std::bit_ceil(span);
    plan.room |= guard | field * (span - 1);
    plan.guards |= guard;
    fields[number] = std::exchange(field, 2 * guard);
  }

  for (int operand = 0; operand < Operands; ++operand) {
    tile_walk& walk = plan.walks[operand];
    walk.origin = walks[operand].origin.pointer();
    for (const int number : *walks[operand].order) {
      const auto slot = static_cast<std::uint32_t>(slots.empty() ? 0 : slots[number]);
      const index_t part = number == 0 ? walks[operand].first_span : 0;
      add_axis(walk, part == 0 ? axes[number].span : part,
               {axes[number].strides[operand], slot, fields[number]});
    }
    std::fill(walk.steps + walk.step_count, std::end(walk.steps), tile_move{0, 0, nowhere});
  }

  for (const int number : grid_order) {
    const index_t count = axes[number].tiles();
    if (count == 1) continue;
    auto& axis = plan.grid[plan.grid_rank++];
    axis.tiles = divisor{count};
    axis.last = count - 1;
    axis.shortfall = (count * axes[number].span - axes[number].extent) * fields[number];
    for (int operand = 0; operand < Operands; ++operand) {
      axis.strides[operand] = axes[number].span * axes[number].strides[operand];
    }
    if (reduces && number == 0) axis.strides[tiling::to] = axes[0].strides[tiling::to];
  }
  return plan;
}

template tile_plan<2> make_plan<2>(const tiling&, const std::array<walk_request, 2>&,
                                   const tiling::axis_order&, std::span<const index_t>, bool);
template tile_plan<3> make_plan<3>(const tiling&, const std::array<walk_request, 3>&,
                                   const tiling::axis_order&, std::span<const index_t>, bool);

unsigned blocks_for(const tiling& tiles) {
  constexpr index_t most = std::numeric_limits<std::int32_t>::max();
  if (tiles.tiles() > most) {
    throw limit_error(message("the views make ", tiles.tiles(), " tiles of ", tiles.volume(),
                              " elements, which exceeds max_group_count[0] ", most));
  }
  return tiles.tiles();
}

}  // namespace stridewise::detail::cuda
