// Lanes that fit into a tile take the on-chip sort, which writes only what is wanted. In others a
// radix select finds the kth key, the winners are written in the order of the input, and if they
// are wanted by key, a sort follows.

#include "opencl/select.hpp"

#include "core/jobs/cut_sort.hpp"
#include "opencl/jobs.hpp"
#include "opencl/select/radix_select.hpp"
#include "opencl/sort.hpp"
#include "opencl/sort/on_chip.hpp"
#include "opencl/tuning.hpp"

namespace stridewise::detail::opencl {
namespace {

index_t count_written(const select_job& job) { return job.written == selection::last ? 1 : job.k; }

bool selects_on_chip(stream& on, const select_job& job) {
  const bool keeps_positions = job.written == selection::by_position && job.k > 1;
  return !job.groups.numbers.present() && !keeps_positions && fits_on_chip(on, cut_sort_of(job));
}

bool sorts_winners(const select_job& job) { return job.written == selection::by_key && job.k > 1; }

sort_job sort_of_winners(const select_job& job) {
  sort_job sort = cut_sort_of(job);
  sort.shape.length = job.k;
  sort.keys_in = job.values;
  sort.payload_in = job.indices;
  return sort;
}

/// Winners cannot be sorted without their keys.
select_job with_room_for_keys(select_job job, address scratch, scratch_layout& parts) {
  if (job.values.present() || !sorts_winners(job)) return job;
  const lanes winners = sort_of_winners(job).shape;
  job.values =
      dense_operand(winners, scratch + parts.add(winners.size(), job.key_size), job.key_size);
  return job;
}

class long_selection {
 public:
  long_selection(stream& on, const select_job& job, address scratch, scratch_layout& parts)
      : job_(with_room_for_keys(job, scratch, parts)), search_(on, job_, 1, scratch, parts) {
    if (search_.chunks() > 1) counts_ = scratch + parts.add(groups(), sizeof(chunk_counts));
    if (!sorts_winners(job_)) return;
    sort_scratch_ = scratch + parts.add(scratch_bytes(on, sort_of_winners(job_)));
  }

  void run(stream& on) const {
    const select_goal goal{job_.k, job_.written == selection::last};
    search_.search_shared_lanes(on, goal);
    if (search_.chunks() > 1) {
      search_.launch(on, search_.variant(on, "select/winners.cl", "count_winners"), groups(),
                     counts_);
    }
    search_.launch(on, writing_variant(on), groups(), counts_, goal, job_.values.origin,
                   job_.values.stride, job_.indices.origin, job_.indices.stride,
                   static_cast<cl_int>(job_.index_size));
    if (sorts_winners(job_)) opencl::run(on, sort_of_winners(job_), sort_scratch_);
  }

 private:
  index_t groups() const { return job_.shape.count * search_.chunks(); }

  kernel_variant writing_variant(stream& on) const {
    const kernel_variant general = search_.variant(on, "select/winners.cl", "write_winners");
    kernel_variant small = for_one_tile(general);
    small.items = short_search_items;
    const auto holds_lane = [&](group_shape shape) { return job_.shape.length <= shape.tile(); };
    return on.suits(small, holds_lane) ? small : general;
  }

  select_job job_;
  radix_select search_;
  address counts_;
  address sort_scratch_;
};

}  // namespace

select_limits limits_of_select(const stream& on, const selection_size& size) {
  const sort_limits sort = limits_of_sort(on, size.element_size);
  const index_t tile = sort.longest_cut_lane;
  // For one key, pruning crossed lanes takes far less scratch than transposing them.
  return {.longest_unpruned = size.lanes_cross && size.k == 1 ? tile / 2 : tile,
          .longest_crossed_lane = crossed_lane_gain * sort.longest_crossed_lane,
          .most_sorted = tile / least_selectivity,
          .most_quantiles = most_fractions};
}

template <>
index_t scratch_bytes(stream& on, const select_job& job) {
  if (selects_on_chip(on, job)) return 0;
  scratch_layout parts;
  const long_selection planned{on, job, unplaced_scratch(), parts};
  return parts.bytes();
}

template <>
void run(stream& on, const select_job& job, address scratch) {
  if (selects_on_chip(on, job)) {
    return sort_short_lanes(on, cut_sort_of(job), job.k - count_written(job));
  }
  scratch_layout parts;
  long_selection{on, job, scratch, parts}.run(on);
}

}  // namespace stridewise::detail::opencl
