// Cut a lane into groups of neighbours, and rank the groups by their best keys, ties by position.
// Each of the first k groups has a key that beats all keys of the later ones, so the answer lies in
// those k. That takes one read of the lane and two far shorter selections, whatever the keys are.

#include "algorithms/top_k.hpp"

#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"
#include "core/layout/derived_views.hpp"
#include "core/layout/lanes.hpp"
#include "core/layout/queries.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace stridewise::detail {
namespace {

constexpr const char* name = "top_k";

/// A group has at least 8 keys, and at most as many as every back end reduces in one pass.
constexpr int fewest_group_bits = 3;
constexpr int most_group_bits = 8;
/// They pay when they leave at most one key in this many.
constexpr index_t least_pruning = 4;
/// Sorting is quicker than the extra jobs for lanes this short.
constexpr index_t short_lane = 128;

/// Whether one job sorts all the keys at once, with no staging.
bool sorts_in_no_time(const backend& device, const any_const_view& keys, int axis) {
  const sort_limits limits = device.limits_of_sort(keys.element_size());
  const index_t longest =
      lanes_cross(keys, axis) ? limits.longest_crossed_lane : limits.longest_cut_lane;
  return keys.size() <= limits.few_keys && keys.extent(axis) <= longest;
}

/// The logarithm of the group length that makes the two selections equally long; 0 for no groups.
int group_bits_for(const backend& device, const any_const_view& keys, int axis, index_t k) {
  const index_t length = keys.extent(axis);
  if (length <= short_lane || sorts_in_no_time(device, keys, axis)) return 0;
  if (length / k < least_pruning << fewest_group_bits || keys.rank() == max_rank) return 0;
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length / k))) / 2;
  return std::clamp(bits, fewest_group_bits, most_group_bits);
}

/// The first `count` groups of each lane, with a new last axis that runs through a group.
template <class View>
View in_groups(const View& view, int axis, index_t count, int group_bits) {
  any_layout layout = layout_of(view);
  layout.append(index_t{1} << group_bits, layout.strides[axis]);
  layout.extents[axis] = count;
  layout.strides[axis] *= index_t{1} << group_bits;
  return {layout, view.format()};
}

/// Selects along one axis, in one order.
class selector {
 public:
  explicit selector(const top_k_options& options)
      : axis_(options.axis), options_{options.axis, options.order, options.nans} {}

  /// Keys and indices are aligned, and k is above 0.
  void select(pipeline work, const any_const_view& keys, const std::optional<any_view>& values,
              const any_view& indices) const {
    const index_t k = indices.extent(axis_);
    const int group_bits = group_bits_for(work.device(), keys, axis_, k);
    if (group_bits == 0) return sort_and_cut(work, keys, values, indices);

    const index_t length = keys.extent(axis_);
    const index_t count = length >> group_bits;
    const any_const_view groups = in_groups(keys, axis_, count, group_bits);
    const any_view chosen = work.reserve(indices, indices.format(), axis_);
    choose_groups(work, groups, chosen);

    // The keys after the last whole group are candidates too.
    const any_const_view tail = keys.slice(axis_, count << group_bits, length);
    const index_t size = (k << group_bits) + tail.extent(axis_);
    const any_view candidates = work.reserve(resized(keys, axis_, size), keys.format(), axis_);
    work.gather(groups, chosen, in_groups(candidates, axis_, k, group_bits), axis_);
    work.copy(tail, candidates.slice(axis_, k << group_bits, size));
    select(work, candidates, values, indices);
    work.submit(make_map_job(renumber_step{indices.element_size(), group_bits, k, count}, indices,
                             repeated_like(chosen.slice(axis_, 0, 1), indices)));
  }

  /// Sorts whole lanes, and keeps the first k of each.
  void sort_and_cut(pipeline work, const any_const_view& keys,
                    const std::optional<any_view>& values, const any_view& indices) const {
    const index_t length = keys.extent(axis_);
    const index_t k = indices.extent(axis_);
    const bool can_cut =
        !is_complex(keys.dtype()) &&
        length <= work.device().limits_of_sort(keys.element_size()).longest_cut_lane;
    if (k == length || can_cut) return sort_steps(work, {name, options_, keys, values, indices});

    const any_view all = work.reserve(keys, indices.format(), axis_);
    sort_steps(work, {.name = name, .options = options_, .keys = keys, .indices = all});
    if (values) work.gather(keys, all.slice(axis_, 0, k), *values, axis_);
    work.copy(all.slice(axis_, 0, k), indices);
  }

 private:
  /// Writes the numbers of the k best groups, ascending, so that candidates keep the input's order.
  void choose_groups(pipeline work, const any_const_view& groups, const any_view& chosen) const {
    // The keys' own order suits the reduction, unless a sort would then have to transpose.
    const sort_limits limits = work.device().limits_of_sort(groups.element_size());
    const int innermost = groups.extent(axis_) > limits.longest_crossed_lane ? axis_ : -1;
    const any_view best = work.reserve(groups.at(-1, 0), groups.format(), innermost);
    work.submit(best_of_each(groups, best, work.device()));
    select(work, best, {}, chosen);
    sort_lanes(work, {.name = name, .options = {.axis = axis_}, .keys = chosen, .sorted = chosen});
  }

  reduce_job best_of_each(const any_const_view& groups, const any_view& best,
                          const backend& device) const {
    any_layout target = layout_of(best);
    target.append(1, 0);
    reduce_job job;
    job.shape = split_into_lanes(
        std::array{binding{&layout_of(groups), &job.from}, binding{&target, &job.to}}, best.rank());
    job.math = make_arithmetic(options_.order == order::descending ? op::max : op::min,
                               best.dtype(), best.dtype(), device.narrowest_accumulator(),
                               options_.nans == nan_position::first);
    return job;
  }

  int axis_;
  sort_options options_;
};

}  // namespace

void top_k_steps(pipeline work, const any_const_view& keys, const std::optional<any_view>& values,
                 const any_view& indices, const top_k_options& options) {
  const selector by_order{options};
  if (is_complex(keys.dtype())) {
    return by_order.sort_and_cut(work, keys, values, indices);
  }
  const any_const_view source = work.aligned(keys);
  const any_view positions =
      is_aligned(indices) ? indices : work.reserve(indices, indices.format());
  by_order.select(work, source, values, positions);
  work.copy(positions, indices);
}

void top_k(queue& q, const any_const_view& keys, const any_view& values, const any_view& indices,
           const top_k_options& options) {
  backend& device = *backend_of(q);
  const checker check{name, device};
  check_keys(check, {"keys", keys});
  const int axis = layout_of(keys).resolve(name, options.axis);
  const index_t k = values.rank() == keys.rank() ? values.extent(axis) : 0;
  if (k > keys.extent(axis) ||
      !same_extents(layout_of(values), layout_of(result_of::top_k(keys, k, options).values))) {
    check.refuse("values has shape ", describe_shape(layout_of(values)), " but keys has ",
                 describe_shape(layout_of(keys)), "; they may differ only along axis ", axis,
                 ", where k must be from 0 to ", keys.extent(axis));
  }
  check.same_format({"values", values}, {"keys", keys});
  check.output({"values", values});
  check.same_shape({"indices", indices}, {"values", values});
  check_indices(check, indices, keys.extent(axis));
  check.disjoint({"values", values}, {"indices", indices});
  if (values.empty()) return;

  pipeline::run(name, device, [&](const pipeline& work) {
    top_k_steps(work, keys, values, indices, {axis, options.order, options.nans});
  });
}

}  // namespace stridewise::detail

namespace stridewise {

values_and_indices result_of::top_k(const array_spec& keys, index_t k,
                                    const top_k_options& options) {
  detail::any_layout shape = detail::layout_of(keys);
  index_t& length = shape.extents[shape.resolve(detail::name, options.axis)];
  detail::require(k <= length || length < 0, detail::name, ": k is ", k, " but must be from 0 to ",
                  length);
  length = k;
  return {{shape, keys.format()}, {shape, dtype::int64}};
}

}  // namespace stridewise
