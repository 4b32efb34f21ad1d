#include "reordering.hpp"

#include "options.hpp"

#include <stridewise/overlap.hpp>
#include <stridewise/take_along_axis.hpp>

#include <algorithm>

namespace stridewise::python {

reordering::reordering(call& work, nb::handle values) {
  if (!nb::isinstance<nb::tuple>(values)) {
    add(work, "values", values);
    return;
  }
  for (const nb::handle array : values) {
    add(work, "values[" + std::to_string(arrays_.size()) + "]", array);
  }
}

void reordering::add(call& work, const std::string& name, nb::handle array) {
  const any_view& keys = work.first();
  const any_view from = work.operand(name.c_str(), array, use::update, holds::anything);
  const integer_list shape = keys.extents();
  if (std::ranges::mismatch(shape, from.extents()).in1 != shape.end()) {
    throw argument_error(name + " has shape " + text(to_python(from.extents())) +
                         ", which must begin with that of keys, " + text(to_python(shape)));
  }
  if (overlaps(keys, from) && !keys_lie_inside(keys, from)) {
    throw argument_error("keys and " + name +
                         " overlap, but each key does not lie inside its own value");
  }
  if (std::ranges::any_of(arrays_,
                          [&](const moved& other) { return overlaps(other.from, from); })) {
    throw argument_error(name + " overlaps another array that is written");
  }
  arrays_.push_back({from, work.staged(name.c_str(), from)});
}

void reordering::gather(queue& q, const any_const_view& order, int axis) const {
  const take_options options{axis < 0 ? axis + order.rank() : axis};
  for (const auto& [from, to] : arrays_) {
    integer_list shape = order.extents();
    shape.resize(from.rank(), 1);
    take_along_axis(q, from, order.reshaped(shape), to, options);
  }
}

}  // namespace stridewise::python
