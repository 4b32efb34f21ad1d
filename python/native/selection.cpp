// The functions of _selection.py, with the same arguments.

#include "call.hpp"
#include "options.hpp"
#include "results.hpp"

#include <stridewise/argmax.hpp>
#include <stridewise/kth_value.hpp>
#include <stridewise/top_k.hpp>

namespace stridewise::python {
namespace {

using nb::handle;

nb::object top_k(handle x, handle k, handle axis, handle largest, handle nans, handle out,
                 handle device, handle type) {
  call work{"x", x, use::read, device};
  const top_k_options options{read_axis(axis), read_order("largest", largest), read_nans(nans)};
  const index_t count = read_size("k", k);
  const values_and_indices usual = result_of::top_k(work.first(), count, options);
  const auto to = keys_and_positions(work, out, usual, type, "top_k");
  if (const integer_list shape = usual.values.extents(); to[0].extents() != shape) {
    throw argument_error("out has shape " + text(to_python(to[0].extents())) +
                         ", but with k = " + text(k) + " it must have " + text(to_python(shape)));
  }
  return work.run([&](queue& q) { stridewise::top_k(q, work.first(), to[0], to[1], options); });
}

nb::object kth_value(handle x, handle k, handle axis, handle descending, handle nans, handle out,
                     handle device, handle type) {
  call work{"x", x, use::read, device};
  const kth_value_options options{read_axis(axis), read_order("descending", descending),
                                  read_nans(nans)};
  const index_t place = read_count("k", k);
  const values_and_indices usual = result_of::kth_value(work.first(), place, options);
  const auto to = keys_and_positions(work, out, usual, type, "indices");
  for (const any_view& each : to) require_shape(each, usual.values.extents());
  return work.run(
      [&](queue& q) { stridewise::kth_value(q, work.first(), place, to[0], to[1], options); });
}

template <order Direction>
nb::object first_in_order(handle x, handle axis, handle keepdims, handle out, handle device,
                          handle type) {
  call work{"x", x, use::order, device};
  const bool keeps_axes = read_flag("keepdims", keepdims) && work.first().rank() > 0;
  argmax_options options;
  if (!axis.is_none()) {
    const int given = work.axis_or_flatten_scalar(axis);
    const char* const name = Direction == order::descending ? "argmax" : "argmin";
    options.axis = detail::layout_of(work.first()).resolve(name, given);
  }
  const array_spec usual = result_of::argmax(work.first(), options, keeps_axes);
  const any_view indices = positions(work, out, usual, type);
  require_shape(indices, usual.extents());
  return work.run([&](queue& q) {
    Direction == order::descending ? argmax(q, work.first(), indices, options)
                                   : argmin(q, work.first(), indices, options);
  });
}

}  // namespace

void bind_selection(nb::module_& module) {
  bind_function(module, "top_k", top_k);
  bind_function(module, "kth_value", kth_value);
  bind_function(module, "argmax", first_in_order<order::descending>);
  bind_function(module, "argmin", first_in_order<order::ascending>);
}

}  // namespace stridewise::python
