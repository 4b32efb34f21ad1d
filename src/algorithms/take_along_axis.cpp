#include "core/layout/derived_views.hpp"
#include "core/runtime/checks.hpp"
#include "core/runtime/pipeline.hpp"

#include <stridewise/take_along_axis.hpp>

namespace stridewise::detail {
namespace {

/// The extents of the result: those of `indices`, broadcast against the other axes of `from`.
any_layout result_shape(const checker& check, const any_layout& from, const any_layout& indices,
                        int axis) {
  const auto mismatch = [&](const char* rule) {
    check.refuse("indices has shape ", describe_shape(indices), " but from has ",
                 describe_shape(from), "; ", rule);
  };
  if (indices.rank != from.rank) mismatch("they need the same rank");
  any_layout shape = indices;
  for (int other = 0; other < shape.rank; ++other) {
    if (other == axis || from.extents[other] == 1) continue;
    if (indices.extents[other] != 1 && indices.extents[other] != from.extents[other]) {
      mismatch("apart from the axis, their extents must be equal or 1");
    }
    shape.extents[other] = from.extents[other];
  }
  return shape;
}

}  // namespace

void take_along_axis(queue& q, const any_const_view& from, const any_const_view& indices,
                     const any_view& to, const take_options& options) {
  constexpr const char* call = "take_along_axis";
  backend& device = *backend_of(q);
  const checker check{call, device};
  const int axis = layout_of(from).resolve(call, options.axis);
  if (!is_integer(indices.dtype())) {
    check.refuse_type({"indices", indices}, " but must be an integer");
  }
  const any_layout shape = result_shape(check, layout_of(from), layout_of(indices), axis);
  check.same_shape({"to", to}, {"the result", {shape, to.format()}});
  check.same_format({"to", to}, {"from", from});
  check.input({"from", from});
  check.input({"indices", indices});
  check.output({"to", to});
  if (to.empty()) return;
  if (from.empty()) check.refuse("axis ", axis, " of from is empty, so no index is in range");

  pipeline::run(call, device, [&](pipeline work) {
    const any_const_view positions = work.aligned(indices);
    work.gather(from, repeated_like(positions, to), to, axis);
  });
}

}  // namespace stridewise::detail
