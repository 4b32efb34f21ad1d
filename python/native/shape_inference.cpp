// `result_of` for arrays that a compiler traces, whose extents may be symbols of its own.

#include "bindings.hpp"
#include "options.hpp"
#include "view.hpp"

#include <stridewise/stridewise.hpp>

#include <optional>
#include <string>
#include <vector>

namespace stridewise::python {
namespace {

using nb::handle;

/// Reads the arguments of one call, and writes its results. In Python an `array_spec` is a pair of
/// a shape and a format, and any extent that is not an `int` is a symbol.
class inference {
 public:
  index_t extent(handle given) {
    if (nb::isinstance<nb::int_>(given)) {
      const index_t known = read_count("extent", given);
      if (known < 0)
        throw argument_error("an extent is " + text(given) + " but must not be negative");
      return known;
    }
    symbols_.push_back(nb::borrow(given));
    return -std::ssize(symbols_);
  }

  array_spec array(handle given) {
    integer_list shape;
    for (const handle each : nb::object{given[0]}) shape.push_back(extent(each));
    return {format_from(given[1]), shape};
  }

  nb::object results(const array_spec& spec) const {
    nb::list shape;
    for (const index_t each : spec.extents())
      shape.append(each < 0 ? symbols_[-each - 1] : nb::cast(each));
    return nb::make_tuple(nb::tuple{shape}, to_python(spec.format()));
  }

  nb::object results(const values_and_indices& specs) const {
    return nb::make_tuple(results(specs.values), results(specs.indices));
  }

 private:
  std::vector<nb::object> symbols_;
};

std::optional<int> axis_or_none(handle axis) {
  if (axis.is_none()) return {};
  return read_axis(axis);
}

nb::object sort(handle x) {
  inference of;
  return of.results(result_of::sort(of.array(x)));
}

nb::object top_k(handle x, handle k, handle axis) {
  inference of;
  return of.results(result_of::top_k(of.array(x), of.extent(k), {read_axis(axis)}));
}

nb::object take_along_axis(handle x, handle indices, handle axis) {
  inference of;
  return of.results(result_of::take_along_axis(of.array(x), of.array(indices), {read_axis(axis)}));
}

nb::object reduce(handle x, handle name, handle axis) {
  inference of;
  return of.results(result_of::reduce(of.array(x), read_op(name), {axis_or_none(axis)}));
}

nb::object scan(handle x, handle name) {
  inference of;
  return of.results(result_of::scan(of.array(x), read_op(name)));
}

nb::object argmax(handle x, handle axis, handle keepdims) {
  inference of;
  return of.results(
      result_of::argmax(of.array(x), {axis_or_none(axis)}, read_flag("keepdims", keepdims)));
}

}  // namespace

void bind_shape_inference(nb::module_& module) {
  bind_function(module, "result_of_sort", sort);
  bind_function(module, "result_of_top_k", top_k);
  bind_function(module, "result_of_take_along_axis", take_along_axis);
  bind_function(module, "result_of_reduce", reduce);
  bind_function(module, "result_of_scan", scan);
  bind_function(module, "result_of_argmax", argmax);
}

}  // namespace stridewise::python
