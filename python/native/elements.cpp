// The functions of _elements.py, with the same arguments, and `wait` and `fetch`.

#include "call.hpp"
#include "numpy.hpp"
#include "options.hpp"
#include "results.hpp"

#include <nanobind/stl/string.h>
#include <stridewise/copy.hpp>
#include <stridewise/reduce.hpp>
#include <stridewise/scan.hpp>
#include <stridewise/take.hpp>
#include <stridewise/take_along_axis.hpp>

#include <string>

namespace stridewise::python {
namespace {

using nb::handle;

/// Where the library writes the `results` of a reduction or a scan.
any_view arithmetic_result(call& work, const char* results, op operation, handle asked, handle out,
                           const array_spec& usual) {
  const dtype own = work.first().dtype();
  const dtype type = arithmetic_type(work, results, operation, asked, own, usual.dtype());
  const any_view to =
      work.result(out, usual.extents(), asked.is_none() && type == own ? element_type{} : type);
  const std::optional<dtype> wide = wider_type(operation, own, to.dtype());
  return wide ? work.staged("out", to, wide) : to;
}

nb::object copy(handle x, handle out, handle device) {
  call work{"x", x, use::read, device, holds::anything};
  const any_view to = work.result(out, work.first().extents());
  return work.run([&](queue& q) { stridewise::copy(q, work.first(), to); });
}

nb::object take_along_axis(handle x, handle indices, handle axis, handle check, handle out,
                           handle device) {
  call work{"x", x, use::read, device, holds::anything};
  const take_options options{work.axis_or_flatten(axis)};
  work.expect_faults(check);
  const any_view positions = work.operand("indices", indices, use::order);
  any_view to =
      work.result(out, result_of::take_along_axis(work.first(), positions, options).extents());
  if (!out.is_none()) to = work.shielded(to, {work.first(), positions});
  return work.run(
      [&](queue& q) { stridewise::take_along_axis(q, work.first(), positions, to, options); });
}

nb::object take(handle x, handle indices, handle axis, handle check, handle out, handle device) {
  call work{"x", x, use::read, device, holds::anything};
  take_slices_options options;
  if (!axis.is_none()) options.axis = work.axis_or_flatten_scalar(axis);
  work.expect_faults(check);
  const any_view positions = work.operand("indices", indices, use::order);
  const integer_list shape = result_of::take(work.first(), positions, options).extents();
  any_view to = work.result(out, shape);
  require_shape(to, shape);
  if (work.first().empty() && !to.empty()) {
    throw index_error("x is empty, so no index is in range");
  }
  if (!out.is_none()) to = work.shielded(to, {work.first(), positions});
  return scalar_if_single(work, out, to, work.run([&](queue& q) {
    stridewise::take(q, work.first(), positions, to, options);
  }));
}

nb::object reduce(handle x, handle name, handle axis, handle keepdims, handle segments,
                  handle check, handle type, handle out, handle device) {
  call work{"x", x, use::read, device};
  const op operation = read_op(name);
  const bool keeps_axes = read_flag("keepdims", keepdims) && work.first().rank() > 0;
  const reduce_options options{
      axis.is_none() || is_list(axis) ? read_axes(axis) : work.axis_or_flatten_scalar(axis),
      work.segments(segments, check)};
  if (options.segments && (options.segments->rank() != 1 || options.segments->empty())) {
    throw argument_error("segments has shape " + text(to_python(options.segments->extents())) +
                         " but must have rank 1, with n + 1 offsets for n segments");
  }
  const array_spec usual = result_of::reduce(work.first(), operation, options, keeps_axes);
  any_view to = arithmetic_result(work, "reduce", operation, type, out, usual);
  if (keeps_axes) require_shape(to, usual.extents());
  if (options.segments) to = work.shielded(to, {work.first(), *options.segments});
  return work.run([&](queue& q) { stridewise::reduce(q, work.first(), to, operation, options); });
}

nb::object scan(handle x, handle name, handle axis, handle exclusive, handle segments, handle check,
                handle type, handle out, handle device) {
  call work{"x", x, use::read, device};
  const op operation = read_op(name);
  const scan_options options{work.axis_or_flatten_scalar(axis), read_flag("exclusive", exclusive),
                             work.segments(segments, check)};
  const any_view to = arithmetic_result(work, "scan", operation, type, out,
                                        result_of::scan(work.first(), operation));
  return work.run([&](queue& q) { stridewise::scan(q, work.first(), to, operation, options); });
}

nb::object wait(handle x) {
  return call{"x", x, use::order, nb::none(), holds::anything}.run([](queue& q) { q.wait(); });
}

/// The bytes of an argument that the host needs, as a NumPy array, with their format and shape.
nb::object fetch(const std::string& name, handle x) {
  call work{name.c_str(), x, use::read, nb::none()};
  if (!work.can_wait()) {
    throw argument_error(name + " is on the GPU, from where it cannot be read while a graph is " +
                         "captured; pass a number or a list");
  }
  const any_view& from = work.first();
  const nb::object bytes = empty_numpy({from.size(), from.element_size()}, dtype::uint8, {});
  const any_view to{start_of_numpy(bytes), from.format(), from.extents()};
  work.run([&](queue& q) { stridewise::copy(q, from, to); });
  return nb::make_tuple(bytes, to_python(from.format()), to_python(from.extents()));
}

}  // namespace

void bind_elements(nb::module_& module) {
  bind_function(module, "copy", copy);
  bind_function(module, "take_along_axis", take_along_axis);
  bind_function(module, "take", take);
  bind_function(module, "reduce", reduce);
  bind_function(module, "scan", scan);
  bind_function(module, "wait", wait);
  module.def("fetch", fetch, nb::arg(), nb::arg().none());
}

}  // namespace stridewise::python
