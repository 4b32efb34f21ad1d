#include "algorithms/select/steps.hpp"
#include "algorithms/sort/checks.hpp"
#include "core/layout/queries.hpp"

#include <stridewise/top_k.hpp>

namespace stridewise::detail {
namespace {

constexpr const char* top_k_name = "top_k";

}  // namespace

void top_k(queue& q, const any_const_view& keys, const any_view& values, const any_view& indices,
           const top_k_options& options) {
  backend& device = *backend_of(q);
  const checker check{top_k_name, device};
  check_keys(check, {"keys", keys});
  const int axis = layout_of(keys).resolve(top_k_name, options.axis);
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

  pipeline::run(top_k_name, device, [&](const pipeline& work) {
    select_steps(
        work, {{axis, options.order, options.nans}, keys, k, selection::by_key, values, indices});
  });
}

}  // namespace stridewise::detail

namespace stridewise {

values_and_indices result_of::top_k(const array_spec& keys, index_t k,
                                    const top_k_options& options) {
  detail::any_layout shape = detail::layout_of(keys);
  index_t& length = shape.extents[shape.resolve(detail::top_k_name, options.axis)];
  detail::require(k <= length || length < 0, detail::top_k_name, ": k is ", k,
                  " but must be from 0 to ", length);
  length = k;
  return {{shape, keys.format()}, {shape, dtype::int64}};
}

}  // namespace stridewise
