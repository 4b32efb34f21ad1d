#include "core/launch/for_each_index.hpp"

#include "core/host/threads.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>

namespace stridewise::detail {

box_cutter::box_cutter(const index_box& whole, index_t most)
    : whole_(whole), axis_(whole.rank - 1) {
  for (; axis_ > 0 && whole.end[axis_] <= most; --axis_) most /= whole.end[axis_];
  step_ = most;
  cuts_ = (whole.end[axis_] - 1) / step_ + 1;
  count_ = cuts_;
  for (int axis = 0; axis < axis_; ++axis) count_ *= whole.end[axis];
}

index_box box_cutter::operator[](index_t number) const {
  index_box box = whole_;
  box.begin[axis_] = number % cuts_ * step_;
  box.end[axis_] = box.begin[axis_] + std::min(step_, box.extent(axis_));
  number /= cuts_;
  for (int axis = axis_ - 1; axis >= 0; --axis) {
    box.begin[axis] = number % whole_.end[axis];
    box.end[axis] = box.begin[axis] + 1;
    number /= whole_.end[axis];
  }
  return box;
}

index_box whole_box(const integer* extents, int rank) {
  index_box box{rank};
  index_t size = 1;
  for (int axis = 0; axis < rank; ++axis) {
    const index_t extent = box.end[axis] = extents[axis];
    require(extent >= 0, "for_each_index: extent ", extent, " of axis ", axis, " is negative");
    require(extent <= INT64_MAX / size, "for_each_index: with extent ", extent, " of axis ", axis,
            " the number of indices exceeds 63 bits");
    size *= std::max<index_t>(extent, 1);
  }
  return box;
}

void for_each_box(queue& q, const index_box& whole, const void* context,
                  void (*visit)(const void*, const index_box&)) {
  const bool on_cpu = q.device().kind() == device_kind::cpu;
  const index_t size = whole.size();
  if (size == 0) return;

  // The cost of a call is unknown, so each may be worth a thread, and they may well be uneven.
  constexpr index_t boxes_per_thread = 8;
  const int threads = on_cpu ? threads_for_tasks(size) : 1;
  const index_t box_size = threads == 1 ? size : (size - 1) / (threads * boxes_per_thread) + 1;
  const box_cutter boxes{whole, on_cpu ? box_size : max_box_size};

  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  parallel_for(threads, boxes.count(), [&](index_t number) {
    if (failed) return;
    try {
      visit(context, boxes[number]);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace stridewise::detail
