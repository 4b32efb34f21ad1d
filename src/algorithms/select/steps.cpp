// A long lane is first pruned. Cut it into groups of neighbours, and rank the groups by their best
// keys, ties by position. Each of the first k groups has a key that beats all keys of the later
// ones, so the answer lies in those k. That takes one read of the lane and two far shorter
// selections, whatever the keys are.

#include "algorithms/select/steps.hpp"

#include "algorithms/select/staging.hpp"
#include "algorithms/sort/steps.hpp"
#include "core/layout/derived_views.hpp"
#include "core/layout/queries.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace stridewise::detail {
namespace {

/// A group has at least 8 keys, and at most as many as every back end reduces in one pass.
constexpr int fewest_group_bits = 3;
constexpr int most_group_bits = 8;
/// Groups pay if they leave at most one key in this many.
constexpr index_t least_pruning = 4;
/// It is quicker to sort a whole lane than to select and then sort more than one key in this many.
constexpr index_t least_selectivity = 4;
/// Keys are gathered from lanes that stay in a cache. Those of longer lanes travel with the sort.
constexpr index_t longest_gathered_lane = 1 << 14;
/// More than one key in this many are selected and sorted in scratch, if the outputs' lanes cross.
constexpr index_t many_selected = 64;

struct pruned_lanes {
  any_const_view numbers;
  int bits;
};

void submit_selection(const pipeline& work, const select_call& call,
                      const std::optional<pruned_lanes>& pruned = {}) {
  const int axis = call.options.axis;
  select_job job;
  std::array bound{binding{&layout_of(call.keys), &job.keys},
                   binding{&layout_of(call.indices), &job.indices}, binding{}, binding{}};
  std::size_t count = 2;
  if (call.values) bound[count++] = {&layout_of(*call.values), &job.values};
  if (pruned) bound[count++] = {&layout_of(pruned->numbers), &job.groups.numbers};
  job.shape = split_into_lanes({bound.data(), count}, axis);
  if (pruned) {
    job.groups.bits = pruned->bits;
    job.groups.tail = job.shape.length >> pruned->bits;
    job.shape.length -= (job.groups.tail - call.k) << pruned->bits;
  }
  job.key_size = call.keys.element_size();
  job.order = make_key_order(call.keys.dtype(), call.options);
  job.k = call.k;
  job.written = call.written;
  job.index_size = call.indices.element_size();
  work.submit(job);
}

/// The logarithm of the group length that makes the two selections equally long; 0 for no groups.
int group_bits_for(const pipeline& work, const select_call& call) {
  const index_t length = call.keys.extent(call.options.axis);
  if (length <= limits_for(work, call.keys, call.options.axis, call.k).longest_unpruned) return 0;
  const auto keys_for_each = static_cast<std::uint64_t>(length / call.k);
  if (keys_for_each < least_pruning << fewest_group_bits || call.keys.rank() == max_rank) return 0;
  const int bits = std::clamp(static_cast<int>(std::bit_width(keys_for_each)) / 2,
                              fewest_group_bits, most_group_bits);
  // Groups are numbered in 32 bits.
  return std::max(bits, bits_for(length) - 32);
}

/// Reserves and finds the best key of each whole group.
any_view best_of_groups(pipeline& work, const select_call& call, int bits) {
  const int axis = call.options.axis;
  any_layout groups = layout_of(call.keys);
  groups.append(index_t{1} << bits, groups.strides[axis]);
  groups.extents[axis] >>= bits;
  groups.strides[axis] *= index_t{1} << bits;

  // The keys' own order suits the reduction, unless the selection would then have to transpose.
  const any_const_view model = resized(call.keys, axis, groups.extents[axis]);
  const bool is_long = model.extent(axis) > limits_for(work, model, axis).longest_crossed_lane;
  const any_view best = work.reserve(model, model.format(), is_long ? axis : -1);
  any_layout target = layout_of(best);
  target.append(1, 0);

  reduce_job job;
  job.shape = split_into_lanes(std::array{binding{&groups, &job.from}, binding{&target, &job.to}},
                               best.rank());
  job.math = make_arithmetic(call.options.order == order::descending ? op::max : op::min,
                             best.dtype(), best.dtype(), work.device().narrowest_accumulator(),
                             call.options.nans == nan_position::first);
  work.submit(job);
  return best;
}

/// For views that a job can take.
void prune_and_select(pipeline work, const select_call& call) {
  const int axis = call.options.axis;
  const int bits = group_bits_for(work, call);
  if (bits == 0) {
    return with_lanes_apart(
        work, call.keys, axis,
        [&](const pipeline& own, const any_const_view& lanes, const lane_range& part) {
          const auto values = call.values ? std::optional{part.of(*call.values)} : std::nullopt;
          submit_selection(
              own, {call.options, lanes, call.k, call.written, values, part.of(call.indices)});
        });
  }

  const any_view numbers = work.reserve(resized(call.keys, axis, call.k), dtype::uint32, axis);
  pipeline among_groups = work;
  const any_view best = best_of_groups(among_groups, call, bits);
  prune_and_select(among_groups, {call.options, best, call.k, selection::by_position, {}, numbers});
  submit_selection(work, call, pruned_lanes{numbers, bits});
}

/// Whether the sort can write only the first keys of each lane.
bool can_cut(const pipeline& work, const select_call& call) {
  return !is_complex(call.keys.dtype()) &&
         call.keys.extent(call.options.axis) <=
             work.device().limits_of_sort(call.keys.element_size()).longest_cut_lane;
}

void sort_and_cut(pipeline work, const select_call& call, const select_limits& limits) {
  const auto& [options, keys, k, written, values, indices] = call;
  const int axis = options.axis;
  const index_t length = keys.extent(axis);
  const index_t first = k - indices.extent(axis);
  sort_call sort{nullptr, options, keys, values, indices};
  if (first == 0 && (k == length || (limits.cuts_quickly && can_cut(work, call))))
    return sort_steps(work, sort);

  const bool gathers = length <= longest_gathered_lane || is_complex(keys.dtype());
  sort.sorted =
      values && !gathers ? std::optional{work.reserve(keys, keys.format(), axis)} : std::nullopt;
  sort.indices = work.reserve(keys, indices.format(), axis);
  sort_steps(work, sort);
  const any_view positions = sort.indices->slice(axis, first, k);
  if (sort.sorted) {
    work.copy(sort.sorted->slice(axis, first, k), *values);
  } else if (values) {
    work.gather(keys, positions, *values, axis);
  }
  work.copy(positions, indices);
}

/// Groups take an axis, so a call that has all there can be drops one of extent 1, if it has one.
std::optional<select_call> with_room_for_groups(const select_call& call) {
  if (call.keys.rank() < max_rank) return {};
  for (int axis = 0; axis < max_rank; ++axis) {
    if (axis == call.options.axis || call.keys.extent(axis) > 1) continue;
    select_call slimmer = call;
    slimmer.keys = call.keys.at(axis, 0);
    slimmer.indices = call.indices.at(axis, 0);
    if (call.values) slimmer.values = call.values->at(axis, 0);
    if (axis < call.options.axis) --slimmer.options.axis;
    return slimmer;
  }
  return {};
}

}  // namespace

void select_steps(pipeline work, const select_call& call) {
  if (const auto slimmer = with_room_for_groups(call)) return select_steps(work, *slimmer);
  const int axis = call.options.axis;
  const index_t length = call.keys.extent(axis);
  const select_limits limits = limits_for(work, call.keys, axis, call.k);
  const bool sorts_after = call.written == selection::by_key && call.k > limits.most_sorted;
  const bool sorts_most =
      call.k > length / least_selectivity || length <= limits.longest_sorted_whole;
  if (is_complex(call.keys.dtype()) || length == 1 || (sorts_after && sorts_most)) {
    return sort_and_cut(work, call, limits);
  }

  select_call staged = call;
  staged.keys = work.aligned(call.keys);
  const bool sorts_many = sorts_after && call.k > length / many_selected;
  const auto stage = [&](const any_view& output) {
    return sorts_many && lanes_cross(output, axis) ? work.reserve(output, output.format(), axis)
                                                   : staged_output(work, output, staged.keys);
  };
  staged.indices = stage(call.indices);
  if (call.values) staged.values = stage(*call.values);
  if (sorts_after) staged.written = selection::by_position;
  prune_and_select(work, staged);
  if (sorts_after && staged.values) {
    sort_lanes(work, {.name = nullptr,
                      .options = call.options,
                      .keys = *staged.values,
                      .sorted = staged.values,
                      .values = staged.indices});
  }
  if (call.values) work.copy(*staged.values, *call.values);
  work.copy(staged.indices, call.indices);
}

}  // namespace stridewise::detail
