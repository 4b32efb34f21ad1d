#pragma once

#include "core/jobs/single_lane.hpp"
#include "core/layout/lanes.hpp"
#include "cuda/block/thread.cuh"

#include <algorithm>
#include <cstdlib>

namespace stridewise::detail::cuda {

/// One lane of an operand.
__device__ inline single_lane lane_of(const lanes& shape, const operand& part, index_t lane,
                                      index_t element_size) {
  return {address_of(shape.start(part, lane)), part.stride, shape.length, element_size};
}

/// Spreads the items of some lanes over blocks of `block_threads`, for work that needs no shared
/// tile. Neighbouring threads take neighbouring lanes if those are closer in memory than a lane's
/// own elements.
class lane_grid {
 public:
  lane_grid() = default;
  /// Each lane has up to so many `items`.
  lane_grid(const lanes& shape, const operand& model, index_t items) : lanes_(shape.count) {
    lanes_are_closer_ =
        shape.outer_rank > 0 &&
        std::abs(model.outer_strides[shape.outer_rank - 1]) < std::abs(model.stride);
    const int spare_bits = block_bits - std::min(bits_for(std::max<index_t>(items, 1)), block_bits);
    lane_bits_ = std::min(bits_for(lanes_), lanes_are_closer_ ? block_bits : spare_bits);
    lane_groups_ = divide_up(lanes_, index_t{1} << lane_bits_);
  }

  bool lanes_are_closer() const { return lanes_are_closer_; }

  /// How far apart a thread's items are.
  STRIDEWISE_HOST_DEVICE int step() const { return block_threads >> lane_bits_; }

  /// The work for so many blocks, if a thread takes `batch` items at a time.
  STRIDEWISE_HOST_DEVICE index_t tasks(index_t items, int batch = 1) const {
    return lane_groups_ * divide_up(items, step() * batch);
  }

  /// The batch of at most `most` items that gives the blocks nearly equal work.
  __device__ int even_batch(index_t items, int most) const {
    const index_t each = max(divide_up(tasks(items), gridDim.x), index_t{1});
    return static_cast<int>(divide_up(each, divide_up(each, most)));
  }

  /// Calls `f(lane, item)` for this thread's items.
  template <class Function>
  __device__ void for_each(index_t items, Function f) const {
    for_each_batch(items, 1, [&](index_t lane, index_t item, int /*count*/) { f(lane, item); });
  }

  /// Calls `f(lane, first, count)` for this thread's batches, of 1 to `batch` items each.
  template <class Function>
  __device__ void for_each_batch(index_t items, int batch, Function f) const {
    const int own = thread_index();
    const int own_lane =
        lanes_are_closer_ ? own & ((1 << lane_bits_) - 1) : own >> (block_bits - lane_bits_);
    const int own_item = lanes_are_closer_ ? own >> lane_bits_ : own & (step() - 1);
#pragma unroll 1
    for (index_t task = blockIdx.x;; task += gridDim.x) {
      const index_t group = lane_groups_ == 1 ? task : task / lane_groups_;
      const index_t lane = ((task - group * lane_groups_) << lane_bits_) + own_lane;
      const index_t first = group * (step() * batch) + own_item;
      if (first >= items) return;
      const index_t left = ((items - 1 - first) >> (block_bits - lane_bits_)) + 1;
      if (lane < lanes_) f(lane, first, static_cast<int>(min(left, index_t{batch})));
    }
  }

 private:
  static constexpr int block_bits = bits_for(block_threads);

  index_t lanes_ = 0;
  index_t lane_groups_ = 0;
  int lane_bits_ = 0;  ///< A block takes 2 to this power of lanes.
  bool lanes_are_closer_ = false;
};

}  // namespace stridewise::detail::cuda
