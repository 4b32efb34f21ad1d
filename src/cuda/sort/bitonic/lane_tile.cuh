#pragma once

#include "cuda/sort/bitonic/tile_sort.cuh"
#include "cuda/tile/launch.cuh"

#include <array>
#include <bit>
#include <utility>

// Tiles of neighbouring short lanes, for a `network_sort` of so many columns.

namespace stridewise::detail::cuda {

static_assert(network_threads == tile_threads && network_items == max_steps);

template <int Columns>
struct short_lane_arguments {
  network_job job;
  int bits;
  int length;
  int dropped;  ///< How much shorter an output lane is.
  int skipped;  ///< The place of its first record. Unless that is 0, it has no other.
  int used_slots;
  tile_plan<Columns> plan;  ///< Its moves count in slots, and its steps in places.
};

class lane_cursor : public tile_cursor {
 public:
  template <int Columns>
  __device__ lane_cursor(const short_lane_arguments<Columns>& all, column which,
                         index_t byte_offset)
      : tile_cursor(all.plan, which) {
    const bool is_output = which != key_column;
    first_ += byte_offset;
    slot_ = place_of(slot_ - shared_address(shared_tile<uint4>()) + (is_output ? all.skipped : 0));
    if (is_output) room_ -= all.dropped;
  }

  __device__ std::uint32_t place(int step) const { return slot_ + walk_->steps[step].slot; }
  __device__ static std::uint32_t first_position(int /*step*/) { return 0; }
};

template <int Columns>
struct lane_tile {
  const short_lane_arguments<Columns>& all;

  __device__ int bits() const { return all.bits; }
  __device__ int length() const { return all.length; }
  __device__ int used_slots() const { return all.used_slots; }
  __device__ lane_cursor cursor(column which, index_t byte_offset) const {
    return {all, which, byte_offset};
  }
};

/// Each axis of a tile has bits of its own in the number of a slot.
inline index_t padded_span(const tiling::axis& axis) {
  return static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(axis.span)));
}

inline index_t slots_in(const tiling& tiles) {
  index_t slots = 1;
  for (const tiling::axis& axis : tiles.axes()) slots *= padded_span(axis);
  return slots;
}

template <int Columns>
short_lane_arguments<Columns> plan_short_lanes(const sort_job& job, const kernel_loader& loader) {
  const network_job network{job, loader};
  tiling tiles{job.shape, job.keys_out, job.keys_in, job.payload_out};
  const tiling::axis_order sorted = tiles.order_of(sorted_column);
  const tiling::axis_order keys = tiles.order_of(key_column);
  const tiling::axis_order payload = tiles.order_of(payload_column);
  const tiling::axis_order& writing = job.payload_out.present() ? payload : sorted;
  tiling::axis& lane = tiles.axes().front();
  lane.span = lane.extent;
  tiles.grow(keys, writing, [&] { return slots_in(tiles) <= 1 << network.tile_bits; });

  per_axis<index_t> slots(keys.size());
  slots[0] = 1;
  for (index_t stride = padded_span(lane); const int number : keys) {
    if (number == 0) continue;
    slots[number] = std::exchange(stride, stride * padded_span(tiles.axes()[number]));
  }
  std::array<walk_request, Columns> walks{
      {{job.keys_out.origin, &sorted, job.kept}, {job.keys_in.origin, &keys}}};
  if constexpr (Columns > payload_column)
    walks.back() = {job.payload_out.origin, &payload, job.kept};
  short_lane_arguments<Columns> all{
      .job = network,
      .bits = std::countr_zero(static_cast<std::uint64_t>(padded_span(lane))),
      .length = static_cast<int>(lane.extent),
      .dropped = static_cast<int>(lane.extent - job.kept),
      .skipped = 0,
      .used_slots = static_cast<int>(slots_in(tiles)),
      .plan = make_plan<Columns>(tiles, walks, writing, slots)};
  for (tile_walk& walk : all.plan.walks) {
    for (tile_move& step : walk.steps) step.slot = place_of(step.slot);
  }
  return all;
}

}  // namespace stridewise::detail::cuda
