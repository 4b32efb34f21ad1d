// The functions of _elements.py, with the same arguments, and `wait`.

#include "call.hpp"
#include "options.hpp"

#include <stridewise/copy.hpp>
#include <stridewise/overlap.hpp>
#include <stridewise/reduce.hpp>
#include <stridewise/scan.hpp>
#include <stridewise/take_along_axis.hpp>

namespace stridewise::python {
namespace {

using nb::handle;

/// The widest type into which the library adds and multiplies those of `type`.
dtype widest_sum(dtype type) {
  switch (type) {
    case dtype::boolean:
    case dtype::int8:
    case dtype::int16:
    case dtype::int32: return dtype::int64;
    case dtype::uint8:
    case dtype::uint16:
    case dtype::uint32: return dtype::uint64;
    case dtype::float16:
    case dtype::bfloat16: return dtype::float32;
    default: return type;
  }
}

/// Where the library writes the `results` of a reduction or a scan.
any_view arithmetic_result(call& work, const char* results, op operation, handle asked, handle out,
                           const integer_list& shape) {
  const dtype own = work.first().dtype();
  if (operation == op::min || operation == op::max) {
    if (asked.is_none()) return work.result(out, shape);
    return work.result(out, shape, work.result_type(results, asked, own));
  }
  const dtype widest = widest_sum(own);
  const dtype type = work.result_type(results, asked, widest);
  const any_view to =
      asked.is_none() && type == own ? work.result(out, shape) : work.result(out, shape, type);
  // The library sums narrower integers into 64 bits, whose low half is their sum in 32.
  if (size_of(own) >= 4 || widest == dtype::float32) return to;
  if (to.dtype() == dtype::int32) return work.widened(to, dtype::int64);
  const bool is_signed = own == dtype::int8 || own == dtype::int16;
  return to.dtype() == dtype::uint32 && !is_signed ? work.widened(to, dtype::uint64) : to;
}

/// Shapes that do not broadcast are left for the library to refuse.
integer_list taken_shape(const any_view& from, const any_view& indices, int axis) {
  integer_list shape = indices.extents();
  const auto along = find_axis(shape, axis);
  if (!along || from.rank() != indices.rank()) return {};
  for (int other = 0; other < from.rank(); ++other) {
    if (other != *along && shape[other] == 1) shape[other] = from.extent(other);
  }
  return shape;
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
  any_view to = work.result(out, taken_shape(work.first(), positions, options.axis));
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
  integer_list shape;
  if (!axis.is_none()) {
    options.axis = work.axis_or_flatten_scalar(axis);
    shape = work.first().extents();
    if (const auto along = find_axis(shape, *options.axis)) shape.erase(shape.begin() + *along);
  }
  const any_view to = arithmetic_result(work, "reduce", operation, type, out, shape);
  return work.run([&](queue& q) { stridewise::reduce(q, work.first(), to, operation, options); });
}

nb::object scan(handle x, handle name, handle axis, handle exclusive, handle type, handle out,
                handle device) {
  call work{"x", x, use::read, device};
  const op operation = read_op(name);
  const scan_options options{work.axis_or_flatten_scalar(axis), read_flag("exclusive", exclusive)};
  const any_view to = arithmetic_result(work, "scan", operation, type, out, work.first().extents());
  return work.run([&](queue& q) { stridewise::scan(q, work.first(), to, operation, options); });
}

nb::object wait(handle x) {
  return call{"x", x, use::order, nb::none(), holds::anything}.run([](queue& q) { q.wait(); });
}

}  // namespace

void bind_elements(nb::module_& module) {
  bind_function(module, "copy", copy);
  bind_function(module, "take_along_axis", take_along_axis);
  bind_function(module, "reduce", reduce);
  bind_function(module, "scan", scan);
  bind_function(module, "wait", wait);
}

}  // namespace stridewise::python
