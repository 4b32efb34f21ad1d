#include "algorithms/reduced_shape.hpp"
#include "algorithms/select/steps.hpp"
#include "algorithms/sort/checks.hpp"

#include <stridewise/kth_value.hpp>

namespace stridewise::detail {
namespace {

constexpr const char* kth_value_name = "kth_value";

/// The length may be a symbol.
void check_place(index_t k, index_t length) {
  require(length != 0, kth_value_name, ": k is ", k, " but the lanes are empty");
  require(length < 0 || (0 <= k && k < length), kth_value_name, ": k is ", k,
          " but must be from 0 to ", length - 1);
}

}  // namespace

void kth_value(queue& q, const any_const_view& keys, index_t k, const any_view& values,
               const any_view& indices, const kth_value_options& options) {
  backend& device = *backend_of(q);
  const checker check{kth_value_name, device};
  check_keys(check, {"keys", keys});
  const any_layout& layout = layout_of(keys);
  const int axis = layout.resolve(kth_value_name, options.axis);
  check_place(k, keys.extent(axis));
  check_reduced_shape(check, {"values", values}, layout, axis);
  check.same_format({"values", values}, {"keys", keys});
  check.output({"values", values});
  check_reduced_shape(check, {"indices", indices}, layout, axis);
  check_indices(check, indices, keys.extent(axis));
  check.disjoint({"values", values}, {"indices", indices});
  if (values.empty()) return;

  pipeline::run(kth_value_name, device, [&](const pipeline& work) {
    select_steps(work, {.options = {axis, options.order, options.nans},
                        .keys = keys,
                        .k = k + 1,
                        .written = selection::last,
                        .values = with_axis_kept(values, layout, axis),
                        .indices = with_axis_kept(indices, layout, axis)});
  });
}

}  // namespace stridewise::detail

namespace stridewise {

values_and_indices result_of::kth_value(const array_spec& keys, index_t k,
                                        const kth_value_options& options) {
  using namespace detail;
  const int axis = layout_of(keys).resolve(kth_value_name, options.axis);
  check_place(k, keys.extent(axis));
  const any_layout shape = reduced_shape(layout_of(keys), axis, false);
  return {{shape, keys.format()}, {shape, dtype::int64}};
}

}  // namespace stridewise
