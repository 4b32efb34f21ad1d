#pragma once

#include "core/jobs/sort.hpp"
#include "cpu/sort/column.hpp"
#include "cpu/sort/workers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <utility>

namespace stridewise::detail::cpu {

/// What a distribution or merge overwrites, which is only the part that goes with its range of the
/// lane.
struct spare_room {
  static constexpr index_t keys_per_mark = 16;

  records chunks;
  std::uint16_t* marks;
};

/// The buckets that a distribution leaves to be sorted again. They are linked through their own
/// marks, so the distribution and its tables can leave the stack before the recursion.
class backlog {
 public:
  backlog(const spare_room& spare, worker_set workers) : marks_(spare.marks), workers_(workers) {}

  /// `place` is longer than `tuning::longest_tagged`, and its marks are no longer needed.
  void add(index_range place, bool needs_all) {
    store_bytes(link_of(place), std::exchange(needs_all ? large_ : small_, place));
    small_count_ += needs_all ? 0 : 1;
  }

  /// Calls `sort(place, workers)` for each.
  template <class Sort>
  void finish(const Sort& sort) {
    std::mutex mutex;
    const auto take = [&](index_range& first) {
      const std::lock_guard lock{mutex};
      return std::exchange(first, load_bytes<index_range>(link_of(first)));
    };
    if (small_count_ > 0) {
      workers_.take_turns(small_count_, [&](worker_set own, index_t) { sort(take(small_), own); });
    }
    while (large_.size() > 0) sort(take(large_), workers_);
  }

 private:
  std::byte* link_of(index_range place) const {
    return reinterpret_cast<std::byte*>(marks_ + place.begin / spare_room::keys_per_mark);
  }

  std::uint16_t* marks_;
  worker_set workers_;
  index_range small_{};
  index_range large_{};
  index_t small_count_ = 0;
};

/// A range of records, spread over buckets of ascending keys.
///
/// Each chunk of the range is grouped by bucket on its own, within a thread's cache, so no pass
/// has to count first. A bucket then has a run in each chunk.
class distribution {
 public:
  /// `group(chunk, marks, worker)` writes a chunk's records to the same positions of `spare`, and
  /// marks where among them each bucket begins and the last ends. The range is longer than
  /// `tuning::longest_tagged`.
  template <class Group>
  distribution(index_range range, index_t buckets, const spare_room& spare, worker_set workers,
               const Group& group)
      : distribution(range, buckets, spare, workers) {
    workers.take_turns(chunk_count_, [&](worker_set own, index_t chunk) {
      group(index_range{chunk_begin(chunk), chunk_begin(chunk + 1)}, marks_of(chunk), own);
    });
    add_up_marks();
  }

  /// Where a bucket belongs in the lane.
  index_range place_of(index_t bucket) const { return {starts_[bucket], starts_[bucket + 1]}; }

  /// Joins the runs of one column of a bucket, in the order of the chunks.
  void collect(index_t bucket, column records::* which, void* to, worker_set workers) const;

  /// Calls `take(bucket, workers)` for each bucket that is not empty, and returns those for which
  /// that was false: they need the spare room, which is free once all have left it.
  template <class Take>
  backlog drain(const Take& take) const {
    const auto is_large = [&](index_t bucket) {
      return workers_.needs_all(place_of(bucket).size(), range_.size());
    };
    std::array<bool, tuning::most_buckets> unfinished{};
    workers_.take_turns(buckets_, [&](worker_set own, index_t i) {
      if (place_of(i).size() > 0 && !is_large(i)) unfinished[i] = !take(i, own);
    });
    for (index_t i = 0; i < buckets_; ++i) {
      if (is_large(i)) unfinished[i] = !take(i, workers_);
    }
    backlog rest{spare_, workers_};
    for (index_t i = 0; i < buckets_; ++i) {
      if (unfinished[i]) rest.add(place_of(i), is_large(i));
    }
    return rest;
  }

 private:
  distribution(index_range range, index_t buckets, const spare_room& spare, worker_set workers);

  index_t chunk_begin(index_t chunk) const {
    return std::min(range_.begin + chunk * chunk_size_, range_.end);
  }
  std::uint16_t* marks_of(index_t chunk) const { return marks_ + chunk * (buckets_ + 1); }
  void add_up_marks();

  index_range range_;
  index_t buckets_;
  worker_set workers_;
  spare_room spare_;
  std::uint16_t* marks_;
  index_t chunk_count_;
  index_t chunk_size_;
  std::array<index_t, tuning::most_buckets + 1> starts_;
};

}  // namespace stridewise::detail::cpu
