#include "algorithms/index_checks.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/reduced_shape.hpp"

#include <stridewise/take.hpp>

#include <algorithm>

namespace stridewise::detail {
namespace {

constexpr const char* take_name = "take";

/// `outer` with all the axes of `inner` in place of `axis`.
any_layout spliced(const any_layout& outer, int axis, const any_layout& inner) {
  require(outer.rank - 1 + inner.rank <= max_rank, take_name, ": the result would have rank ",
          outer.rank - 1 + inner.rank, ", which exceeds the limit of ", max_rank);
  any_layout whole = any_layout::blank(outer.origin, 0);
  const auto append = [&](const any_layout& part, int begin, int end) {
    for (int own = begin; own < end; ++own) whole.append(part.extents[own], part.strides[own]);
  };
  append(outer, 0, axis);
  append(inner, 0, inner.rank);
  append(outer, axis + 1, outer.rank);
  return whole;
}

/// As `take_along_axis` along the first axis of the indices, with both inputs broadcast.
void take_steps(const pipeline& work, const any_const_view& from, any_const_view indices,
                any_view to, int axis) {
  if (indices.rank() == 0) {
    indices = indices.reshaped({1});
    to = with_axis_kept(to, layout_of(from), axis);
  }
  any_layout picked = any_layout::blank({}, indices.rank());
  std::fill_n(picked.extents, picked.rank, 1);
  picked.extents[0] = from.extent(axis);
  picked.strides[0] = from.byte_stride(axis);

  any_layout repeats = layout_of(from);
  repeats.origin = layout_of(indices).origin;
  std::ranges::fill(repeats.strides, 0);
  work.gather({spliced(layout_of(from), axis, picked), from.format()},
              {spliced(repeats, axis, layout_of(indices)), indices.format()}, to, axis);
}

}  // namespace

void take(queue& q, const any_const_view& from, const any_const_view& indices, const any_view& to,
          const take_slices_options& options) {
  backend& device = *backend_of(q);
  const checker check{take_name, device};
  check.result_shape({"to", to}, result_of::take(from, indices, options));
  check.same_format({"to", to}, {"from", from});
  check.input({"from", from});
  check_index_input(check, {"indices", indices});
  check.output({"to", to});
  if (to.empty()) return;
  if (from.empty()) check.refuse("from is empty, so no index is in range");

  const std::optional<int> axis = resolve_axis(take_name, layout_of(from), options.axis);
  pipeline::run(take_name, device, [&](pipeline work) {
    const any_const_view source = axis ? from : flattened(work, from);
    take_steps(work, source, work.aligned(indices), to, axis.value_or(0));
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::take(const array_spec& from, const array_spec& indices,
                           const take_slices_options& options) {
  using namespace detail;
  const std::optional<int> axis = resolve_axis(take_name, layout_of(from), options.axis);
  return {axis ? spliced(layout_of(from), *axis, layout_of(indices)) : layout_of(indices),
          from.format()};
}

}  // namespace stridewise
