// Chooses the method from k and the length of the lanes; docs/selection.md has the table.

#include "cuda/select.hpp"

#include "core/jobs/cut_sort.hpp"
#include "cuda/kernel_loader.hpp"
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
    return sort_.scratch_bytes(cut_sort_of(job));
  }
  void run(const select_job& job, address /*scratch*/, const destination& on) const override {
    const sort_job sort = cut_sort_of(job);
    sort_.run_from(job.k - sort.kept, sort, on);
  }

 private:
  bitonic_sort sort_;
};

/// Whether the lanes are enough to hide the time that a tournament's rounds take.
bool hide_rounds(index_t lane_count, index_t k) {
  return lane_count > few_lanes + lanes_per_round * k;
}

/// The greatest k for a tournament, which is less if the bitonic sort can take the job.
index_t most_rounds(const select_job& job, bool can_cut) {
  const index_t room = job.shape.length / fewest_keys_per_round;
  // Keys that are close together play twice, which must not take much longer than that sort.
  return std::min<index_t>(room, most_few) / (can_cut ? 2 : 1);
}

index_t longest_unpruned(const selection_size& size) {
  // The reduction reads crossing lanes as they lie, where a selection would transpose them.
  if (size.lanes_cross) return longest_unpruned_lane;
  if (size.k > most_few) return longest_unpruned_for_radix;
  return hide_rounds(size.lane_count, size.k) ? longest_unpruned_lane : longest_filtered_lane;
}

/// Whether the sort spreads the lanes over the GPU in one launch, where a selection or a cut sort
/// would leave most of it idle.
bool sorts_at_once(const selection_size& size) {
  return size.lane_count <= few_lanes && size.length > longest_of_few_lanes &&
         size.length <= longest_network_lane;
}

index_t most_quantiles(const selection_size& size) {
  if (size.length <= longest_for_network_quantiles(size.element_size, size.lane_count))
    return most_targets;
  const index_t keys = size.lane_count * size.length;
  if (sorts_at_once(size)) return 0;
  if (size.length > longest_unshared_lane && keys <= most_sorted_for_one_place) return 0;
  if (keys <= most_sorted_for_many_places) return 1;
  return std::clamp<index_t>(size.length / keys_per_quantile, 1, most_targets);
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
    const index_t longest_cut =
        job.shape.count > few_lanes ? longest_cut_by_network : longest_of_few_lanes;
    const bool can_cut = !job.groups.numbers.present() && job.written != selection::by_position &&
                         length <= longest_cut;
    const bool suits_teams = length <= longest_tournament && hide_rounds(job.shape.count, job.k);

    if (job.k == 1 && length <= longest_for_arg_min) return *arg_min_;
    if (suits_teams && job.k <= most_rounds(job, can_cut)) return *tournament_;
    if (job.k <= most_few && !suits_teams && length <= longest_filtered_lane)
      return *threshold_filter_;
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
  const bool is_small = size.lane_count * size.length <= most_sorted_for_many_places;
  return {.longest_unpruned = longest_unpruned(size),
          .longest_crossed_lane = limits_of_sort(size.element_size).longest_crossed_lane,
          .most_sorted = sorts_at_once(size) ? most_few : most_ranked,
          .most_quantiles = most_quantiles(size),
          .longest_sorted_whole = is_small ? size.length : 0,
          .cuts_quickly = size.lane_count == 1 || !sorts_at_once(size)};
}

template <>
loaded<select_job> load<select_job>(int device) {
  return std::make_unique<select_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
