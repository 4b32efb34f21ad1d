#pragma once

#include "core/layout/lanes.hpp"
#include "core/numbers/key_order.hpp"
#include "cpu/select/lane_reader.hpp"
#include "cpu/sort/workers.hpp"
#include "cpu/tuning.hpp"

#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

/// Finds the codes at some places of the sort of each of a job's lanes, and lays out the scratch
/// for that. Long lanes get all threads, one at a time; otherwise each thread takes whole lanes.
template <class Key>
class order_statistics {
 public:
  using word = code_for<Key>;

  /// The places will lie in so many `clusters` of neighbours.
  order_statistics(const lanes& shape, const key_order<Key>& order, index_t clusters);

  index_t scratch_bytes() const { return buffer_bytes_ * (is_shared() ? 1 : workers_); }

  /// Calls `f(lane, workers)` for each lane.
  template <class Function>
  void for_each_lane(address scratch, const Function& f) const {
    const worker_set all{scratch.pointer(), is_shared() ? 0 : buffer_bytes_,
                         static_cast<int>(workers_)};
    const worker_set workers = all.enough_for(shape_->size());
    const auto visit = [&](worker_set own, index_t begin, index_t end) {
      for (index_t lane = begin; lane < end; ++lane) f(lane, own);
    };
    one_at_a_time_ ? visit(workers.enough_for(shape_->length), 0, shape_->count)
                   : workers.for_each_range(shape_->count, visit);
  }

  /// The lane, or if it is short and its keys lie apart, a copy that is quicker to read again.
  lane_reader<Key> gathered(const lane_reader<Key>& lane, worker_set workers) const {
    if (lane.is_dense() || !copies()) return lane;
    return lane.copied_to(reinterpret_cast<Key*>(workers.buffer<std::byte>() + copy_offset_));
  }

  /// Writes what `encode` gives for the keys at `places`, which ascend.
  void find(const lane_reader<Key>& lane, std::span<const index_t> places, word* found,
            worker_set workers) const;

 private:
  enum class method : std::uint8_t { quickselect, histogram, brackets };

  bool copies() const { return shape_->length <= tuning::longest_unsampled; }
  /// Whether all the workers use one buffer.
  bool is_shared() const { return one_at_a_time_ && method_ != method::histogram; }

  const lanes* shape_;
  key_order<Key> order_;
  bool one_at_a_time_;
  method method_ = method::quickselect;
  index_t samples_ = 0;
  index_t capacity_;  ///< A buffer has room for so many codes, twice.
  index_t copy_offset_;
  index_t buffer_bytes_;
  index_t workers_;
};

}  // namespace stridewise::detail::cpu
