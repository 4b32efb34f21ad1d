// What the function of _searches.py calls.

#include "call.hpp"
#include "hooks.hpp"
#include "options.hpp"
#include "results.hpp"

#include <stridewise/searchsorted.hpp>

#include <optional>

namespace stridewise::python {
namespace {

using nb::handle;

any_view sought_values(call& work, handle v) {
  const dtype type = PyFloat_Check(v.ptr())  ? dtype::float64
                     : PyBool_Check(v.ptr()) ? dtype::boolean
                                             : dtype::int64;
  if (const std::optional<any_view> number = work.number(v, type)) return *number;
  return work.operand("v", v, use::order);
}

nb::object search(call& work, handle v, const searchsorted_options& options, handle out,
                  handle type) {
  const any_view values = sought_values(work, v);
  const array_spec usual = result_of::searchsorted(work.first(), values, options);
  const any_view indices =
      work.result(out, usual.extents(), work.index_type("searchsorted", type, usual.dtype()));
  require_shape(indices, usual.extents());
  return scalar_if_single(work, out, indices, work.run([&](queue& q) {
    stridewise::searchsorted(q, work.first(), values, indices, options);
  }));
}

nb::object searchsorted(handle a, handle v, handle end, handle descending, handle nans, handle out,
                        handle device, handle type, handle by_rows) {
  const searchsorted_options options{read_side(end), read_order("descending", descending),
                                     read_nans(nans), nb::cast<bool>(by_rows)};
  call work{"a", a, use::order, device};
  if (work.first().dtype() != dtype::time64) return search(work, v, options, out, type);

  // The library does not know the unit of a time.
  const nb::object times = ask(hooks.in_one_unit, work.model(), v);
  const nb::object table = times[0];
  if (table.is(work.model())) return search(work, times[1], options, out, type);
  call finer{"a", table, use::order, device};
  return search(finer, times[1], options, out, type);
}

}  // namespace

void bind_searches(nb::module_& module) { bind_function(module, "searchsorted", searchsorted); }

}  // namespace stridewise::python
