// The first of the greatest keys is the top 1 of a stable sort that puts NaNs first.

#include "algorithms/conversions.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/reduced_shape.hpp"
#include "algorithms/select/staging.hpp"
#include "algorithms/select/steps.hpp"
#include "algorithms/sort/checks.hpp"

#include <stridewise/argmax.hpp>

#include <numeric>

namespace stridewise::detail {

void first_in_order(queue& q, const any_const_view& keys, const any_view& indices, order direction,
                    const argmax_options& options) {
  const char* const name = direction == order::descending ? "argmax" : "argmin";
  backend& device = *backend_of(q);
  const checker check{name, device};
  check_keys(check, {"keys", keys});
  const std::optional<int> axis = resolve_axis(name, layout_of(keys), options.axis);
  check_reduced_shape(check, {"indices", indices}, layout_of(keys), axis);
  const index_t length = axis ? keys.extent(*axis) : keys.size();
  check_indices(check, indices, length);
  if (length == 0) {
    check.refuse("keys has shape ", describe_shape(layout_of(keys)),
                 ", but a lane needs at least one key");
  }
  if (indices.empty()) return;

  pipeline::run(name, device, [&](pipeline work) {
    const int along = axis.value_or(0);
    const any_const_view lanes = axis ? keys : flattened(work, keys);
    const any_const_view comparable = with_one_nan(work, lanes, along);
    select_steps(work, {.options = {along, direction, nan_position::first},
                        .keys = comparable,
                        .k = 1,
                        .indices = with_axis_kept(indices, layout_of(lanes), along)});
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::argmax(const array_spec& keys, const argmax_options& options,
                             bool keeps_axes) {
  using namespace detail;
  const any_layout& shape = layout_of(keys);
  return {reduced_shape(shape, resolve_axis("argmax", shape, options.axis), keeps_axes),
          dtype::int64};
}

}  // namespace stridewise
