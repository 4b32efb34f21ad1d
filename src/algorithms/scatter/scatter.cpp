#include "algorithms/arithmetic_types.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/scatter/steps.hpp"
#include "algorithms/staged_views.hpp"
#include "core/layout/derived_views.hpp"

#include <stridewise/scatter.hpp>

namespace stridewise::detail {
namespace {

any_const_view broadcast_to(const checker& check, const argument& given, const any_layout& shape) {
  const any_layout& own = layout_of(given.view);
  bool fits = own.rank <= shape.rank;
  for (int back = 1; fits && back <= own.rank; ++back) {
    const index_t extent = own.extents[own.rank - back];
    fits = extent == 1 || extent == shape.extents[shape.rank - back];
  }
  if (!fits) {
    check.refuse(given.name, " has shape ", describe_shape(own), ", which does not broadcast to ",
                 describe_shape(shape));
  }
  return repeated_like(given.view, {shape, given.view.format()});
}

/// Checks what the two calls share, and says whether there is anything to write.
bool check_views(const checker& check, const any_const_view& from, const any_const_view& indices,
                 const any_view& to, int axis) {
  check.input({"from", from});
  check_index_input(check, {"indices", indices});
  check.output({"to", to});
  if (!indices.empty() && to.extent(axis) == 0) {
    check.refuse("axis ", axis, " of to is empty, so no index is in range");
  }
  return !from.empty();
}

/// Makes one axis of the first `rank`.
any_const_view with_leading_axes_joined(pipeline& work, const any_const_view& view, int rank) {
  if (rank == 1) return view;
  const any_layout joined = layout_of(with_axes_joined(work, view, axis_range(0, rank)));
  const auto last_comes_first = [&](int axis) { return (axis == 0 ? joined.rank : axis) - 1; };
  return {joined.select<dynamic_rank>(joined.rank, last_comes_first), view.format()};
}

}  // namespace

void scatter(queue& q, const any_const_view& from, const any_const_view& indices,
             const any_view& to, std::optional<op> operation) {
  constexpr const char* call = "scatter";
  backend& device = *backend_of(q);
  const checker check{call, device};
  operation ? check_arithmetic_types(check, *operation, {"from", from}, {"to", to})
            : check.same_format({"to", to}, {"from", from});
  if (to.rank() == 0 || indices.rank() + to.rank() - 1 > max_rank) {
    check.refuse("to has rank ", to.rank(), " but must have from 1 to ",
                 max_rank + 1 - indices.rank());
  }
  any_layout shape = layout_of(indices);
  for (int axis = 1; axis < to.rank(); ++axis) shape.append(to.extent(axis), 0);
  const any_const_view values = broadcast_to(check, {"from", from}, shape);
  if (!check_views(check, values, indices, to, 0)) return;

  pipeline::run(call, device, [&](pipeline work) {
    staged_views staged{work};
    const any_view target = staged.output(to);
    const any_const_view lane = staged.input(flattened(work, indices));
    const any_const_view slices =
        staged.input(with_leading_axes_joined(work, values, indices.rank()));
    operation ? accumulate_steps(work, slices, lane, target, *operation, true)
              : scatter_steps(work, slices, lane, target, 0);
    staged.write_back();
  });
}

void put_along_axis(queue& q, const any_const_view& from, const any_const_view& indices,
                    const any_view& to, const take_options& options) {
  constexpr const char* call = "put_along_axis";
  backend& device = *backend_of(q);
  const checker check{call, device};
  const int axis = layout_of(to).resolve(call, options.axis);
  check.same_format({"to", to}, {"from", from});
  if (indices.rank() != to.rank()) {
    check.refuse("indices has shape ", describe_shape(layout_of(indices)), " but to has ",
                 describe_shape(layout_of(to)), "; they need the same rank");
  }
  const any_layout shape = layout_of(resized(to, axis, indices.extent(axis)));
  const any_const_view positions = broadcast_to(check, {"indices", indices}, shape);
  const any_const_view values = broadcast_to(check, {"from", from}, shape);
  if (!check_views(check, values, positions, to, axis)) return;

  pipeline::run(call, device, [&](pipeline work) {
    staged_views staged{work};
    const any_view target = staged.output(to);
    const any_const_view sources = staged.input(values);
    const any_const_view places = staged.input(positions);
    scatter_steps(work, sources, places, target, axis);
    staged.write_back();
  });
}

}  // namespace stridewise::detail
