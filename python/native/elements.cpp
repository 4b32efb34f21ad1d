// The functions of _elements.py, with the same arguments, and `wait` and `fetch`.

#include "call.hpp"
#include "numpy.hpp"
#include "options.hpp"

#include <nanobind/stl/string.h>
#include <stridewise/copy.hpp>
#include <stridewise/overlap.hpp>
#include <stridewise/reduce.hpp>
#include <stridewise/scan.hpp>
#include <stridewise/take_along_axis.hpp>

#include <string>

namespace stridewise::python {
namespace {

using nb::handle;

/// Where the library writes the `results` of a reduction or a scan.
any_view arithmetic_result(call& work, const char* results, op operation, handle asked, handle out,
                           const array_spec& usual) {
  const integer_list shape = usual.extents();
  const dtype own = work.first().dtype();
  if (operation == op::min || operation == op::max) {
    if (asked.is_none()) return work.result(out, shape);
    return work.result(out, shape, work.result_type(results, asked, own));
  }
  const dtype widest = usual.dtype();
  const dtype type = work.result_type(results, asked, widest);
  const any_view to =
      asked.is_none() && type == own ? work.result(out, shape) : work.result(out, shape, type);
  // The library sums narrower integers into 64 bits, whose low half is their sum in 32.
  if (size_of(own) >= 4 || widest == dtype::float32) return to;
  if (to.dtype() == dtype::int32) return work.widened(to, dtype::int64);
  const bool is_signed = own == dtype::int8 || own == dtype::int16;
  return to.dtype() == dtype::uint32 && !is_signed ? work.widened(to, dtype::uint64) : to;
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
  // An index out of range spoils the output, which must not cost the caller an input.
  if (!out.is_none() && (overlaps(to, work.first()) || overlaps(to, positions))) {
    to = work.shielded(to);
  }
  return work.run(
      [&](queue& q) { stridewise::take_along_axis(q, work.first(), positions, to, options); });
}

nb::object reduce(handle x, handle name, handle axis, handle type, handle out, handle device) {
  call work{"x", x, use::read, device};
  const op operation = read_op(name);
  reduce_options options;
  if (!axis.is_none()) options.axis = work.axis_or_flatten_scalar(axis);
  const any_view to = arithmetic_result(work, "reduce", operation, type, out,
                                        result_of::reduce(work.first(), operation, options));
  return work.run([&](queue& q) { stridewise::reduce(q, work.first(), to, operation, options); });
}

nb::object scan(handle x, handle name, handle axis, handle exclusive, handle type, handle out,
                handle device) {
  call work{"x", x, use::read, device};
  const op operation = read_op(name);
  const scan_options options{work.axis_or_flatten_scalar(axis), read_flag("exclusive", exclusive)};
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
  bind_function(module, "reduce", reduce);
  bind_function(module, "scan", scan);
  bind_function(module, "wait", wait);
  module.def("fetch", fetch, nb::arg(), nb::arg().none());
}

}  // namespace stridewise::python
