#include "core/host/threads.hpp"
#include "core/jobs/partials.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_tiles.hpp"
#include "cpu/reduce.hpp"
#include "cpu/scan_chunks.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <numeric>

namespace stridewise::detail::cpu {
namespace {

void scan_levels(const scan_job& job, address scratch, scratch_layout parts) {
  if (chunks(job) == 1) return scan_chunks(job);
  const upper_level above = level_above(job, chunks(job), scratch, parts);
  total_chunks(above.totals);
  scan_levels(above.starts, scratch, parts);
  scan_chunks(job, above.starts);
}

/// Sums of integers are the same in any order, which lets one lane make one trip from memory: a
/// thread sums a stretch, learns the sums of the earlier ones, and scans it while it is in the
/// cache.
class single_pass_scan {
 public:
  static bool suits(const scan_job& job) {
    return job.shape.count == 1 && job.shape.length > stretch_length &&
           job.math.operation == op::sum && is_integer(job.math.accumulator);
  }

  static index_t scratch_bytes(const scan_job& job) {
    return divide_up(job.shape.length, stretch_length) * index_t{sizeof(published_sum)};
  }

  single_pass_scan(const scan_job& job, address scratch)
      : job_(job),
        count_(divide_up(job.shape.length, stretch_length)),
        sums_(reinterpret_cast<published_sum*>(scratch.pointer())) {
    std::uninitialized_value_construct_n(sums_, count_);
  }

  void run() {
    const int threads = threads_for(job_.shape.length / 4);
    std::atomic<index_t> next = 0;
    parallel_for(threads, threads, [&](index_t /*thread*/) {
      index_t counted = 0;
      std::uint64_t before = 0;
      for (index_t own = next++; own < count_; own = next++) {
        chunk_sums chunks;
        sums_[own].sum = sum_chunks(own, chunks);
        sums_[own].is_ready = true;
        // No result may be seen before that.
        std::atomic_thread_fence(std::memory_order_release);
        for (; counted < own; ++counted) before += sum_of(counted);
        scan_stretch(own, before, chunks);
      }
    });
  }

 private:
  static constexpr index_t chunks_in_a_stretch = 32;
  static constexpr index_t stretch_length = chunks_in_a_stretch * chunk_length;

  /// They wrap, so an accumulator is their low bytes.
  using chunk_sums = std::array<std::uint64_t, chunks_in_a_stretch>;

  struct published_sum {
    std::uint64_t sum;
    std::atomic<bool> is_ready;
  };

  scan_job stretch(index_t number) const {
    scan_job own = job_;
    const index_t first = number * stretch_length;
    own.shape.length = std::min(stretch_length, job_.shape.length - first);
    for (operand* part : {&own.from, &own.to}) part->origin.offset += first * part->stride;
    return own;
  }

  static operand operand_of(chunk_sums& sums) { return {address_of(sums.data()), sizeof(sums[0])}; }

  std::uint64_t sum_chunks(index_t number, chunk_sums& sums) const {
    reduce_pass own{stretch(number)};
    own.math.to = own.math.accumulator;
    own.to = operand_of(sums = {});
    reduce(own);
    return std::reduce(sums.begin(), sums.end());
  }

  /// The thread that took an earlier stretch may have lost its core, so this one does its sum again
  /// sooner than wait. That thread writes only after it has published, and then its sum counts.
  std::uint64_t sum_of(index_t number) const {
    const published_sum& theirs = sums_[number];
    if (theirs.is_ready) return theirs.sum;
    chunk_sums chunks;
    const std::uint64_t sum = sum_chunks(number, chunks);
    std::atomic_thread_fence(std::memory_order_acquire);
    return theirs.is_ready ? theirs.sum : sum;
  }

  void scan_stretch(index_t number, std::uint64_t before, chunk_sums& chunks) const {
    std::exclusive_scan(chunks.begin(), chunks.end(), chunks.begin(), before);
    arithmetic_job starts;
    starts.to = operand_of(chunks);
    scan_chunks(stretch(number), starts);
  }

  const scan_job& job_;
  index_t count_;
  published_sum* sums_;
};

}  // namespace

template <>
index_t scratch_bytes(const scan_job& job) {
  if (single_pass_scan::suits(job)) return single_pass_scan::scratch_bytes(job);
  scratch_layout parts;
  for (scan_job level = job; chunks(level) > 1;) {
    level = level_above(level, chunks(level), unplaced_scratch(), parts).starts;
  }
  return parts.bytes();
}

template <>
void run(const scan_job& job, address scratch) {
  if (single_pass_scan::suits(job)) return single_pass_scan{job, scratch}.run();
  scan_levels(job, scratch, {});
}

}  // namespace stridewise::detail::cpu
