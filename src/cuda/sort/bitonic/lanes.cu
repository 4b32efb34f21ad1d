#include "cuda/sort/bitonic/tile_sort.cuh"
#include "cuda/sort/methods.hpp"
#include "cuda/tile/launch.cuh"

#include <algorithm>
#include <bit>
#include <utility>

namespace stridewise::detail::cuda {
namespace {

static_assert(network_threads == tile_threads && network_items == max_steps);

struct short_lane_arguments {
  network_job job;
  int bits;
  int length;
  int dropped;  ///< From the end of each output lane.
  int used_slots;
  tile_plan<3> plan;  ///< Its moves count in slots, and its steps in places.
};

class lane_cursor : public tile_cursor {
 public:
  __device__ lane_cursor(const short_lane_arguments& all, column which, index_t byte_offset)
      : tile_cursor(all.plan, which) {
    first_ += byte_offset;
    slot_ = place_of(slot_ - shared_address(shared_tile<uint4>()));
    if (which != key_column) room_ -= all.dropped;
  }

  __device__ std::uint32_t place(int step) const { return slot_ + walk_->steps[step].slot; }
  __device__ static std::uint32_t first_position(int /*step*/) { return 0; }
};

struct lane_tile {
  const short_lane_arguments& all;

  __device__ int bits() const { return all.bits; }
  __device__ int length() const { return all.length; }
  __device__ int used_slots() const { return all.used_slots; }
  __device__ lane_cursor cursor(column which, index_t byte_offset) const {
    return {all, which, byte_offset};
  }
};

template <class Form>
__global__ void __launch_bounds__(network_threads, Form::blocks_per_processor)
    short_lanes_kernel(const __grid_constant__ short_lane_arguments all) {
  const lane_tile tile{all};
  network_sort<Form, lane_tile>{all.job, tile}.run();
}

auto* kernel_for(int form) {
  return with_network_form(form, []<class Form>(Form) { return short_lanes_kernel<Form>; });
}

/// Each axis of a tile has bits of its own in the number of a slot.
index_t padded_span(const tiling::axis& axis) {
  return static_cast<index_t>(std::bit_ceil(static_cast<std::uint64_t>(axis.span)));
}

index_t slots_in(const tiling& tiles) {
  index_t slots = 1;
  for (const tiling::axis& axis : tiles.axes()) slots *= padded_span(axis);
  return slots;
}

class bitonic_sort final : public sort_method {
 public:
  explicit bitonic_sort(const kernel_loader& loader) : loader_(loader) {
    for (int form = 0; form < network_forms; ++form) {
      load_kernel(kernel_for(form), std::min(most_shared_bytes(form), loader.shared_limit));
    }
  }

  /// A job that does not fit is refused here, before anything is written.
  index_t scratch_bytes(const sort_job& job) const override {
    [[maybe_unused]] const network_job fitted{job, loader_};
    return 0;
  }
  void run(const sort_job& job, address /*scratch*/, const destination& on) const override;

 private:
  kernel_loader loader_;
};

void bitonic_sort::run(const sort_job& job, address /*scratch*/, const destination& on) const {
  const network_job network{job, loader_};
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
  short_lane_arguments all{network,
                           std::countr_zero(static_cast<std::uint64_t>(padded_span(lane))),
                           static_cast<int>(lane.extent),
                           static_cast<int>(lane.extent - job.kept),
                           static_cast<int>(slots_in(tiles)),
                           make_plan<3>(tiles,
                                        {{{job.keys_out.origin, &sorted, job.kept},
                                          {job.keys_in.origin, &keys},
                                          {job.payload_out.origin, &payload, job.kept}}},
                                        writing, slots)};
  for (tile_walk& walk : all.plan.walks) {
    for (tile_move& step : walk.steps) step.slot = place_of(step.slot);
  }
  launch_tiles(kernel_for(all.job.form), all, all.job.shared_bytes(all.bits), on.stream);
}

}  // namespace

loaded_method load_bitonic_sort(const kernel_loader& loader) {
  return std::make_unique<bitonic_sort>(loader);
}

}  // namespace stridewise::detail::cuda
