#pragma once

#include "core/jobs/select.hpp"
#include "core/layout/range.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

template <class Key>
using key_block = std::array<Key, tuning::selection_block>;

/// The candidates of one lane. Loops see them as dense blocks, whatever their strides and groups.
template <class Key>
class lane_reader {
 public:
  lane_reader(const lanes& shape, const operand& keys, index_t lane)
      : keys_(shape.walk<const Key>(keys, lane)), length_(shape.length) {}

  lane_reader(const select_job& job, index_t lane) : lane_reader(job.shape, job.keys, lane) {
    if (!job.groups.numbers.present()) return;
    groups_ = &job.groups;
    numbers_ = job.shape.walk<const std::uint32_t>(job.groups.numbers, lane);
    group_count_ = job.k;
  }

  index_t length() const { return length_; }
  bool is_dense() const { return groups_ == nullptr && keys_.byte_stride() == sizeof(Key); }
  /// Only if it is dense.
  std::span<const Key> span() const { return {keys_.get(), static_cast<std::size_t>(length_)}; }

  Key operator[](index_t candidate) const { return keys_[position_of(candidate)]; }

  /// In the whole lane.
  index_t position_of(index_t candidate) const {
    if (groups_ == nullptr) return candidate;
    const index_t own = candidate >> groups_->bits;
    // A number can be anything if another thread was changing the keys when it was chosen.
    const index_t group =
        own < group_count_ ? std::min<index_t>(numbers_[own], groups_->tail - 1) : groups_->tail;
    return candidate + (group - own) * (index_t{1} << groups_->bits);
  }

  /// A dense lane of copies of the candidates.
  lane_reader copied_to(Key* room) const {
    gather({0, length_}, room);
    return {room, length_};
  }

  /// The keys of a block, where they lie or else in `room`.
  const Key* read(index_range block, key_block<Key>& room) const {
    if (is_dense()) return keys_.get() + block.begin;
    gather(block, room.data());
    return room.data();
  }

  /// Calls `f(keys, block)` for one block of `range` after another.
  template <class Function>
  void for_each_block(index_range range, Function f) const {
    key_block<Key> room;
    for (index_t first = range.begin; first < range.end; first += tuning::selection_block) {
      const index_range block{first, std::min(first + tuning::selection_block, range.end)};
      f(read(block, room), block);
    }
  }

 private:
  lane_reader(const Key* keys, index_t length) : keys_(keys, bytes{sizeof(Key)}), length_(length) {}

  [[gnu::noinline]] void gather(index_range range, Key* to) const {
    const index_t within_group = groups_ == nullptr ? 0 : (index_t{1} << groups_->bits) - 1;
    for (index_t first = range.begin; first < range.end;) {
      const index_t end =
          groups_ == nullptr ? range.end : std::min((first | within_group) + 1, range.end);
      const strided_ptr<const Key> from = keys_ + position_of(first);
      if (from.byte_stride() == sizeof(Key)) {
        std::copy_n(from.get(), end - first, to);
      } else {
#pragma GCC unroll 4
        for (index_t i = 0; i < end - first; ++i) to[i] = from[i];
      }
      to += end - first;
      first = end;
    }
  }

  strided_ptr<const Key> keys_;
  index_t length_;
  const candidate_groups* groups_ = nullptr;
  strided_ptr<const std::uint32_t> numbers_;
  index_t group_count_ = 0;
};

}  // namespace stridewise::detail::cpu
