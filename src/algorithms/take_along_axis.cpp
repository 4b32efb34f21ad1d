#include "core/layout/derived_views.hpp"
#include "core/runtime/checks.hpp"
#include "core/runtime/pipeline.hpp"

#include <stridewise/take_along_axis.hpp>

namespace stridewise {
namespace {

constexpr const char* take_along_axis_name = "take_along_axis";

}  // namespace

/// The shape of `indices`, broadcast against the other axes of `from`.
array_spec result_of::take_along_axis(const array_spec& from, const array_spec& indices,
                                      const take_options& options) {
  using namespace detail;
  const int axis = layout_of(from).resolve(take_along_axis_name, options.axis);
  if (!is_integer(indices.dtype())) {
    throw type_error(message(take_along_axis_name, ": indices has type ",
                             describe(indices.format()), " but must be an integer"));
  }
  const auto mismatch = [&](const char* rule) {
    refuse(take_along_axis_name, ": indices has shape ", describe_shape(layout_of(indices)),
           " but from has ", describe_shape(layout_of(from)), "; ", rule);
  };
  if (indices.rank() != from.rank()) mismatch("they need the same rank");
  any_layout shape = layout_of(indices);
  for (int other = 0; other < shape.rank; ++other) {
    const index_t extent = from.extent(other);
    index_t& own = shape.extents[other];
    if (other == axis || extent == 1) continue;
    if (own != 1 && own != extent && own >= 0 && extent >= 0) {
      mismatch("apart from the axis, their extents must be equal or 1");
    }
    if (own == 1 || extent >= 0) own = extent;
  }
  return {shape, from.format()};
}

void detail::take_along_axis(queue& q, const any_const_view& from, const any_const_view& indices,
                             const any_view& to, const take_options& options) {
  backend& device = *backend_of(q);
  const checker check{take_along_axis_name, device};
  const int axis = layout_of(from).resolve(take_along_axis_name, options.axis);
  check.result_shape({"to", to}, result_of::take_along_axis(from, indices, options));
  check.same_format({"to", to}, {"from", from});
  check.input({"from", from});
  check.input({"indices", indices});
  check.output({"to", to});
  if (to.empty()) return;
  if (from.empty()) check.refuse("axis ", axis, " of from is empty, so no index is in range");

  pipeline::run(take_along_axis_name, device, [&](pipeline work) {
    const any_const_view positions = work.aligned(indices);
    work.gather(from, repeated_like(positions, to), to, axis);
  });
}

}  // namespace stridewise
