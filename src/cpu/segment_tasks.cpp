#include "cpu/segment_tasks.hpp"

#include "core/host/threads.hpp"
#include "core/layout/scratch_layout.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/sort/segments.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>

namespace stridewise::detail::cpu {
namespace {

/// A long segment that needs more scratch than this waits until it can have the job's.
constexpr index_t stack_scratch_bytes = 32 << 10;
/// Starting a segment takes about as long as so many elements.
constexpr index_t work_per_segment = 8;

/// The offsets, as positions within the lane whatever their memory holds.
class segment_bounds {
 public:
  segment_bounds(const segmented_job& job, bool covers_lanes)
      : offsets_(job.segments), length_(job.shape.length), added_(covers_lanes ? 1 : 0) {}

  index_t segments() const { return offsets_.count + 2 * added_; }

  index_t operator[](index_t number) const {
    index_t bound = 0;
    read(number, {&bound, 1});
    return bound;
  }

  /// Those from the `first`th on, none of which is less than the one before.
  void read(index_t first, std::span<index_t> bounds) const {
    with_unsigned(offsets_.offset_size, [&]<class Bits>(Bits) {
      const segment_offsets offsets = offsets_;
      const index_t length = length_;
      index_t least = 0;
      for (index_t position = first - added_; index_t& bound : bounds) {
        if (position > offsets.count) {
          least = length;
        } else if (position >= 0) {
          const auto bits = load_bytes<Bits>(offsets.origin.pointer() + position * offsets.stride);
          least = std::max(least, std::min(offsets.widened(bits), length));
        }
        bound = least;
        ++position;
      }
    });
  }

 private:
  segment_offsets offsets_;
  index_t length_;
  index_t added_;  ///< At each end.
};

lane_strips strips_of(const arithmetic_job& job) {
  lane_strips strips{job.shape};
  const index_t widest = tile_bytes / job.math.value_size();
  const index_t filling = group_length * chunk_length / std::max<index_t>(job.shape.length, 1);
  strips.set_width(strips.are_denser(job.from, job.from.stride) ? widest
                                                                : std::min(filling, widest));
  return strips;
}

/// A plain job on one segment of a strip.
arithmetic_job long_job(const arithmetic& math, const lane_tile& strip, index_range range) {
  const auto operand_of = [&](const strip_part& part) {
    return operand{address_of(part.first), part.along, {strip.lanes > 1 ? part.across : 0}};
  };
  return {.shape = {range.size(), strip.lanes, strip.lanes > 1 ? 1 : 0, {strip.lanes}},
          .math = math,
          .from = operand_of(strip.elements_in.onwards(range.begin)),
          .to = operand_of(strip.elements_out)};
}

/// An item is one segment of one strip. They are numbered strip after strip.
class segment_scheduler {
 public:
  segment_scheduler(const segmented_job& job, const segment_method& method, address scratch)
      : job_(job),
        method_(method),
        scratch_(scratch),
        bounds_(job, method.covers_lanes),
        strips_(strips_of(job)),
        items_{.length = bounds_.segments(), .count = strips_.count()},
        side_by_side_(strips_.width() >= narrowest_row &&
                      strips_.are_denser(job.from, job.from.stride)),
        start_(bounds_[0]),
        work_per_strip_(work_before(items_.length)),
        work_(work_per_strip_ * items_.count),
        threads_(threads_for(work_ * strips_.width() / 4)) {}

  /// Tasks are equal in work, but for the segments that they leave for all threads to do together.
  void run() const {
    const index_t tasks = threads_ == 1 ? 1
                                        : std::min(2 * tuning::tasks_per_thread * threads_,
                                                   tuning::most_segment_tasks);
    std::array<index_range, tuning::most_segment_tasks> left;
    parallel_for(threads_, tasks, [&](index_t task) {
      left[task] = run_items({first_item(task, tasks), first_item(task + 1, tasks)}, pass::small);
    });
    for (const index_range& items : std::span{left}.first(tasks)) run_items(items, pass::large);
  }

 private:
  enum class pass : std::uint8_t { small, large };

  index_t work_before(index_t segment) const {
    return work_per_segment * segment + std::max<index_t>(bounds_[segment] - start_, 0);
  }

  index_t first_item(index_t task, index_t tasks) const {
    if (task == tasks) return items_.size();
    const index_t done = range_begin(work_, task, tasks);
    return done / work_per_strip_ * items_.length +
           index_range{0, items_.length}.partition_point(
               [&](index_t segment) { return work_before(segment) < done % work_per_strip_; });
  }

  /// Returns a range that has all the items that it left for the other pass.
  index_range run_items(index_range items, pass now) const {
    index_range left{0, 0};
    if (items.size() <= 0) return left;
    for_each_run(items_, items, [&](index_t number, index_range segments) {
      const lane_strips::strip own = strips_[number];
      const lane_tile strip{own.lanes,
                            job_.shape.length,
                            side_by_side_,
                            strips_.part_of(job_.from, own),
                            strips_.part_of(job_.to, own),
                            {}};
      const index_t longest = side_by_side_ ? chunk_length : method_.longest_batched;
      for_each_batch(strip, segments, [&](const segment_batch& batch) {
        if (batch.whole().size() <= longest) {
          if (now == pass::small) method_.run_batch(batch);
        } else if (!run_long(batch, now)) {
          const index_t item = number * items_.length + batch.first;
          left = {left.size() == 0 ? item : left.begin, item + 1};
        }
      });
    });
    return left;
  }

  template <class Function>
  void for_each_batch(const lane_tile& strip, index_range segments, Function f) const {
    for_each_block(segments, segments_per_batch, [&](index_range block) {
      std::array<index_t, segments_per_batch + 1> room;
      std::span<index_t> rest = std::span{room}.first(block.size() + 1);
      bounds_.read(block.begin, rest);
      while (rest.size() > 1) {
        auto end = rest.begin() + 2;
        while (end != rest.end() && *end - rest[0] <= chunk_length) ++end;
        f(segment_batch{strip, block.end + 1 - std::ssize(rest), {rest.begin(), end}});
        rest = {end - 1, rest.end()};
      }
    });
  }

  /// Returns whether the segment belongs to this pass.
  bool run_long(const segment_batch& batch, pass now) const {
    const arithmetic_job job = long_job(job_.math, batch.strip, batch.whole());
    const bool fits_stack = method_.scratch_for_long(job) <= stack_scratch_bytes;
    const bool would_lag = job.shape.length > work_ / (tuning::tasks_per_thread * threads_);
    const bool is_large =
        !fits_stack || (would_lag && job.shape.size() / 4 >= 2 * elements_per_thread);
    if (is_large != (now == pass::large)) return false;
    alignas(cache_line) std::array<std::byte, stack_scratch_bytes> room;
    method_.run_long(job, batch.first, batch.whole(),
                     fits_stack ? address_of(room.data()) : scratch_);
    return true;
  }

  const segmented_job& job_;
  const segment_method& method_;
  address scratch_;
  segment_bounds bounds_;
  lane_strips strips_;
  lanes items_;
  bool side_by_side_;
  index_t start_;
  index_t work_per_strip_;
  index_t work_;
  int threads_;
};

}  // namespace

index_t scratch_for_segments(const segmented_job& job, const segment_method& method) {
  if (job.shape.length <= chunk_length) return 0;
  // The last strip may have a single lane, for which a job has other methods.
  index_t most = 0;
  for (const index_t lanes : {index_t{1}, strips_of(job).width()}) {
    const strip_part somewhere{unplaced_scratch().pointer()};
    const lane_tile strip{lanes, job.shape.length, false, somewhere, somewhere, {}};
    most = std::max(most, method.scratch_for_long(long_job(job.math, strip, {0, strip.length})));
  }
  return most;
}

void for_each_segment(const segmented_job& job, const segment_method& method, address scratch) {
  report({first_bad_offset(job.segments, job.shape.length), job.call});
  if (job.segments.count > 0 || method.covers_lanes) segment_scheduler{job, method, scratch}.run();
}

}  // namespace stridewise::detail::cpu
