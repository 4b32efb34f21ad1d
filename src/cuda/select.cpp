// Chooses the method from k and the length of the lanes; docs/selection.md has the table.

#include "cuda/select.hpp"

#include "cuda/select/methods.hpp"
#include "cuda/select/tuning.hpp"
#include "cuda/sort.hpp"
#include "cuda/sort/bitonic/lanes.hpp"
#include "cuda/sort/tuning.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

/// Sorts short lanes on chip, and writes a part of each.
class cut_sort final : public runner<select_job> {
 public:
  explicit cut_sort(const kernel_loader& loader) : sort_(loader) {}

  index_t scratch_bytes(const select_job& job) const override {
    return sort_.scratch_bytes(sort_for(job));
  }
  void run(const select_job& job, address /*scratch*/, const destination& on) const override {
    const sort_job sort = sort_for(job);
    sort_.run_from(job.k - sort.kept, sort, on);
  }

 private:
  static sort_job sort_for(const select_job& job) {
    sort_job sort;
    sort.shape = job.shape;
    sort.key_size = job.key_size;
    sort.order = job.order;
    sort.stable = true;
    sort.keys_in = job.keys;
    sort.keys_out = job.values;
    sort.payload = {job.index_size, 1};
    sort.payload_out = job.indices;
    sort.kept = job.written == selection::last ? 1 : job.k;
    return sort;
  }

  bitonic_sort sort_;
};

/// Whether the lanes are too few to hide the time that a tournament's rounds take.
bool are_few_for(index_t k, index_t lane_count) {
  return lane_count <= few_lanes + lanes_per_round * k;
}

class select_runner final : public runner<select_job> {
 public:
  explicit select_runner(const kernel_loader& loader)
      : arg_min_(load_arg_min(loader)),
        tournament_(load_tournament(loader)),
        threshold_filter_(load_threshold_filter(loader)),
        radix_select_(load_radix_select(loader)),
        cut_sort_(loader) {}

  index_t scratch_bytes(const select_job& job) const override {
    return method_for(job).scratch_bytes(job);
  }
  void run(const select_job& job, address scratch, const destination& on) const override {
    method_for(job).run(job, scratch, on);
  }

 private:
  const runner<select_job>& method_for(const select_job& job) const {
    const index_t length = job.shape.length;
    if (job.k == 1 && length <= longest_for_arg_min) return *arg_min_;

    const bool are_few = job.shape.count <= few_lanes;
    const bool can_cut = !job.groups.numbers.present() && job.written != selection::by_position &&
                         length <= (are_few ? longest_of_few_lanes : longest_cut_by_network);
    if (job.k <= most_few) {
      if (are_few_for(job.k, job.shape.count) || length > longest_tournament) {
        if (length <= longest_filtered_lane) return *threshold_filter_;
      } else if (job.k * fewest_keys_per_round * (can_cut ? 2 : 1) <= length) {
        return *tournament_;
      }
    }
    if (can_cut) return cut_sort_;
    return *radix_select_;
  }

  loaded<select_job> arg_min_;
  loaded<select_job> tournament_;
  loaded<select_job> threshold_filter_;
  loaded<select_job> radix_select_;
  cut_sort cut_sort_;
};

}  // namespace

select_limits limits_of_select(const selection_size& size) {
  const bool are_few = are_few_for(size.k, size.lane_count);
  const bool selects_quantiles =
      size.length > longest_for_network_quantiles(size.element_size, size.lane_count);
  return {.longest_unpruned = size.k > most_few ? longest_unpruned_for_radix
                              : are_few         ? longest_filtered_lane
                                                : longest_unpruned_lane,
          .longest_crossed_lane = limits_of_sort(size.element_size).longest_crossed_lane,
          .most_sorted = most_ranked,
          .most_quantiles = selects_quantiles ? std::clamp<index_t>(size.length / keys_per_quantile,
                                                                    1, most_targets)
                                              : most_targets};
}

template <>
loaded<select_job> load<select_job>(int device) {
  return std::make_unique<select_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
