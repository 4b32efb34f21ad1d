#include "algorithms/joined_axes.hpp"
#include "algorithms/select/staging.hpp"
#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"
#include "core/layout/queries.hpp"

#include <stridewise/quantile.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

namespace stridewise::detail {
namespace {

void check_request(const char* call, const fractions& wanted, quantile_method method) {
  for (const double fraction : wanted.values()) {
    if (0 <= fraction && fraction <= 1) continue;
    std::array<char, 32> text{};
    const char* const end = std::to_chars(text.data(), text.data() + text.size(), fraction).ptr;
    throw argument_error(
        message(call, ": q is ", std::string_view{text.data(), end}, " but must be from 0 to 1"));
  }
  require(method <= quantile_method::midpoint, call, ": method is ", static_cast<int>(method),
          " but must be linear, lower, higher, nearest or midpoint");
}

any_layout shape_of_results(const any_layout& keys, const per_axis<int>& joined,
                            const fractions& wanted, bool keeps_axes) {
  const int lists = wanted.is_list() ? 1 : 0;
  const int dropped = keeps_axes ? 0 : static_cast<int>(joined.size());
  any_layout shape = any_layout::blank({}, lists + keys.rank - dropped);
  index_t* extent = shape.extents;
  if (wanted.is_list()) *extent++ = std::ssize(wanted.values());
  for (int axis = 0; axis < keys.rank; ++axis) {
    const bool goes = std::ranges::count(joined, axis) > 0;
    if (!goes || keeps_axes) *extent++ = goes ? 1 : keys.extents[axis];
  }
  return shape;
}

/// Checks the shape of `results`. Returns them with the keys' other axes, and then the fractions'.
any_view results_in_lanes(const checker& check, const any_view& results, const any_layout& keys,
                          const per_axis<int>& joined, const fractions& wanted) {
  const any_layout& given = layout_of(results);
  const int lists = wanted.is_list() ? 1 : 0;
  const any_layout omitted = shape_of_results(keys, joined, wanted, false);
  // Where all axes go, the single result may have any shape.
  if (omitted.rank == 0 && given.size() == 1) return results.reshaped({1});
  const bool keeps_axes = given.rank == lists + keys.rank;
  if (!same_extents(given, shape_of_results(keys, joined, wanted, keeps_axes))) {
    check.refuse("results has shape ", describe_shape(given), " but for keys of shape ",
                 describe_shape(keys), " it must have ", describe_shape(omitted),
                 ", or keep the lanes' axes as 1");
  }

  any_layout lanes = any_layout::blank(given.origin, 0);
  for (int axis = lists; axis < given.rank; ++axis) {
    if (keeps_axes && std::ranges::count(joined, axis - lists) > 0) continue;
    lanes.append(given.extents[axis], given.strides[axis]);
  }
  lanes.append(std::ssize(wanted.values()), wanted.is_list() ? given.strides[0] : 0);
  return {lanes, results.format()};
}

bool has_nans(dtype type) { return kind_of(type) == number_kind::real || type == dtype::time64; }

dtype usual_result(dtype keys, quantile_method method) {
  return has_nans(keys) || !interpolates(method) ? keys : dtype::float64;
}

void check_types(const checker& check, const any_const_view& keys, const any_view& results,
                 quantile_method method) {
  if (is_complex(keys.dtype())) check.refuse_type({"keys", keys}, ", which has no quantiles");
  const dtype usual = usual_result(keys.dtype(), method);
  const bool takes_reals = usual != dtype::time64;
  if (results.dtype() == usual || (takes_reals && kind_of(results.dtype()) == number_kind::real)) {
    return;
  }
  check.refuse_type({"results", results}, " but must be ", name_of(usual),
                    !takes_reals      ? ""
                    : has_nans(usual) ? " or another real type"
                                      : " or a real type");
}

void fill_with_nans(const pipeline& work, const quantile_rule& rule, const any_view& results) {
  alignas(fill_job::widest_word) std::array<std::byte, fill_job::widest_word> pattern{};
  for (index_t at = 0; at < fill_job::widest_word; at += results.element_size()) {
    rule.write_nan(pattern.data() + at);
  }
  work.submit(make_fill_job(pattern.data(), results));
}

/// The lanes of both views run along their last axis.
void quantile_steps(pipeline work, quantile_job job, const any_const_view& keys,
                    const any_view& results) {
  const int axis = keys.rank() - 1;
  const auto submit = [&](const pipeline& own, const any_const_view& lanes, const any_view& to) {
    job.shape = split_into_lanes(
        std::array{binding{&layout_of(lanes), &job.keys}, binding{&layout_of(to), &job.results}},
        axis);
    own.submit(job);
  };

  const any_view target = staged_output(work, results, keys);
  job.is_sorted = std::ssize(job.fractions) >
                  std::min(limits_for(work, keys, axis).most_quantiles, keys.extent(axis));
  if (job.is_sorted) {
    const any_view sorted = work.reserve(keys, keys.format());
    sort_steps(work, {.name = nullptr, .options = {.axis = axis}, .keys = keys, .sorted = sorted});
    submit(work, sorted, target);
  } else {
    const any_const_view aligned = work.aligned(keys);
    with_lanes_apart(work, aligned, axis,
                     [&](const pipeline& own, const any_const_view& lanes, const lane_range& part) {
                       submit(own, lanes, part.of(target));
                     });
  }
  work.copy(target, results);
}

}  // namespace

void quantile(const char* call, queue& q, const any_const_view& keys, const fractions& wanted,
              const any_view& results, const quantile_options& options) {
  backend& device = *backend_of(q);
  const checker check{call, device};
  check_keys(check, {"keys", keys});
  check_request(call, wanted, options.method);
  const per_axis<int> joined = resolve_axes(call, layout_of(keys), options.axis);
  const any_view lanes = results_in_lanes(check, results, layout_of(keys), joined, wanted);
  check_types(check, keys, results, options.method);
  check.output({"results", results});
  if (results.empty()) return;
  if (keys.empty() && !has_nans(results.dtype())) {
    check.refuse("keys has shape ", describe_shape(layout_of(keys)), ", but an empty lane gives ",
                 "NaN, which results of type ", name_of(results.dtype()), " cannot hold");
  }

  quantile_job job;
  job.fractions = wanted.values();
  job.rule = {.order = make_key_order(keys.dtype(), {}),
              .from = keys.dtype(),
              .to = results.dtype(),
              .key_size = static_cast<int>(keys.element_size()),
              .method = options.method,
              .skips_nans = options.skip_nans,
              .has_nans = has_nans(keys.dtype())};
  pipeline::run(call, device, [&](pipeline work) {
    if (keys.empty()) return fill_with_nans(work, job.rule, lanes);
    const any_const_view joined_keys = with_axes_joined(work, keys, joined);
    quantile_steps(work, job, joined_keys, lanes);
  });
}

void median(queue& q, const any_const_view& keys, const any_view& results,
            const median_options& options) {
  guarding_heap("median", [&] {
    quantile("median", q, keys, 0.5, results,
             {options.axis, quantile_method::midpoint, options.skip_nans});
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::quantile(const array_spec& keys, const fractions& wanted,
                               const quantile_options& options, bool keeps_axes) {
  using namespace detail;
  check_request("quantile", wanted, options.method);
  const per_axis<int> joined = resolve_axes("quantile", layout_of(keys), options.axis);
  const dtype type =
      is_key(keys.dtype()) ? usual_result(keys.dtype(), options.method) : keys.dtype();
  return {shape_of_results(layout_of(keys), joined, wanted, keeps_axes),
          type == keys.dtype() ? keys.format() : element_format{type}};
}

array_spec result_of::median(const array_spec& keys, const median_options& options,
                             bool keeps_axes) {
  // An error is to name this call.
  detail::resolve_axes("median", detail::layout_of(keys), options.axis);
  return quantile(keys, 0.5, {options.axis}, keeps_axes);
}

}  // namespace stridewise
