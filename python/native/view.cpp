#include "view.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

namespace stridewise::python {
namespace {

/// Every type but `opaque`.
auto named_types() { return std::span{all_dtypes}.subspan<1>(); }

/// The strides count steps of `unit` bytes.
held_view view_at(std::string_view name, nb::handle array, nb::handle address, nb::handle format,
                  const integer_list& shape, integer_list strides, index_t unit) {
  return {{pointer_from<void>(address), format_from(format), shape,
           in_bytes(name, shape, std::move(strides), unit)},
          hold(array)};
}

}  // namespace

std::shared_ptr<const void> hold(nb::handle object) {
  return std::make_shared<nb::object>(nb::borrow(object));
}

index_t reach(const any_view& elements) {
  if (elements.empty()) return 0;
  index_t bytes = elements.element_size();
  for (int axis = 0; axis < elements.rank(); ++axis) {
    bytes += (elements.extent(axis) - 1) * std::max(elements.byte_stride(axis), index_t{0});
  }
  return bytes;
}

std::optional<dtype> type_named(std::string_view name) {
  for (const dtype type : named_types()) {
    if (name_of(type) == name) return type;
  }
  return {};
}

element_format format_from(nb::handle format) {
  if (nb::isinstance<nb::int_>(format)) return {dtype::opaque, nb::cast<index_t>(format)};
  const auto name = nb::cast<std::string_view>(format);
  if (const auto type = type_named(name)) return *type;
  throw type_error("there is no element type " + std::string{name});
}

nb::object to_python(element_format format) {
  return format.dtype() == dtype::opaque ? nb::cast(format.size())
                                         : nb::cast(name_of(format.dtype()));
}

nb::object to_python(const integer_list& shape) {
  nb::object extents = nb::steal(PyTuple_New(std::ssize(shape)));
  if (!extents.is_valid()) throw nb::python_error{};
  for (Py_ssize_t axis = 0; axis < std::ssize(shape); ++axis) {
    PyTuple_SetItem(extents.ptr(), axis, nb::cast(shape[axis]).release().ptr());
  }
  return extents;
}

integer_list in_bytes(std::string_view name, const integer_list& shape, integer_list strides,
                      index_t unit) {
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const index_t steps = strides[axis];
    if (!__builtin_mul_overflow(steps, unit, &strides[axis])) continue;
    // No step is taken along a shorter axis, so its stride may be anything.
    if (shape.at(axis) > 1) {
      throw argument_error(std::string{name} + " has a stride of " + std::to_string(steps) +
                           " elements on axis " + std::to_string(axis) +
                           ", which in bytes exceeds 63 bits");
    }
    strides[axis] = 0;
  }
  return strides;
}

void bind_views(nb::module_& module) {
  nb::class_<held_view>(module, "View")
      .def_prop_ro("format",
                   [](const held_view& self) { return to_python(self.elements.format()); })
      .def_prop_ro("reach", [](const held_view& self) { return reach(self.elements); })
      .def_prop_ro("address", [](const held_view& self) {
        return reinterpret_cast<std::uintptr_t>(self.elements.data());
      });
  module.def("view_at", view_at);

  nb::list names;
  for (const dtype type : named_types()) names.append(name_of(type));
  module.attr("type_names") = nb::tuple{names};
}

}  // namespace stridewise::python
