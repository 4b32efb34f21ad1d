#include "numpy.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace stridewise::python {
namespace {

/// What `__array_struct__` points to. Unlike DLPack and the buffer protocol, it describes arrays of
/// every type, stride and alignment.
struct array_interface {
  static constexpr int native_order = 0x200;
  static constexpr int writeable = 0x400;

  int two;
  int rank;
  char kind;
  int element_size;
  int flags;  ///< NumPy loses them for records.
  const std::intptr_t* extents;
  const std::intptr_t* byte_strides;
  void* first;

  any_view view(element_format format) const {
    const auto count = static_cast<std::size_t>(rank);
    return {first, format, std::span{extents, count}, std::span{byte_strides, count}};
  }
};

struct plain_type {
  dtype type;
  char kind;
  nb::handle in_numpy{};
};

// The handles are set when the module is imported, and never released.
std::array<plain_type, 14> plain_types{{{dtype::float32, 'f'},
                                        {dtype::float64, 'f'},
                                        {dtype::int64, 'i'},
                                        {dtype::int32, 'i'},
                                        {dtype::uint64, 'u'},
                                        {dtype::uint32, 'u'},
                                        {dtype::int16, 'i'},
                                        {dtype::uint16, 'u'},
                                        {dtype::int8, 'i'},
                                        {dtype::uint8, 'u'},
                                        {dtype::boolean, 'b'},
                                        {dtype::float16, 'f'},
                                        {dtype::complex64, 'c'},
                                        {dtype::complex128, 'c'}}};
nb::handle ndarray, empty, interface_name, dtype_name;

const array_interface& interface_in(const nb::capsule& capsule) {
  return *static_cast<const array_interface*>(capsule.data());
}

held_view view_of_numpy(nb::handle array, nb::handle format) {
  const nb::capsule capsule = array.attr(interface_name);
  return {interface_in(capsule).view(format_from(format)), hold(array)};
}

}  // namespace

std::optional<any_view> view_of_plain_numpy(nb::handle x, use how) {
  if (!x.type().is(ndarray)) return {};
  const nb::capsule capsule = x.attr(interface_name);
  const array_interface& array = interface_in(capsule);
  const int needed = array_interface::native_order | (writes(how) ? array_interface::writeable : 0);
  if ((array.flags & needed) != needed) return {};
  for (const plain_type& each : plain_types) {
    if (each.kind == array.kind && size_of(each.type) == array.element_size)
      return array.view(each.type);
  }
  return {};
}

nb::object empty_numpy(const integer_list& shape, std::optional<dtype> type, nb::handle like) {
  if (!type) return empty(to_python(shape), like.attr(dtype_name));
  const auto* found = std::ranges::find(plain_types, *type, &plain_type::type);
  if (found == plain_types.end()) return empty(to_python(shape), to_python(*type));
  return empty(to_python(shape), found->in_numpy);
}

void* start_of_numpy(nb::handle array) { return interface_in(array.attr(interface_name)).first; }

void bind_numpy(nb::module_& module) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  ndarray = nb::object{numpy.attr("ndarray")}.release();
  empty = nb::object{numpy.attr("empty")}.release();
  interface_name = PyUnicode_InternFromString("__array_struct__");
  dtype_name = PyUnicode_InternFromString("dtype");
  for (plain_type& each : plain_types)
    each.in_numpy = numpy.attr("dtype")(to_python(each.type)).release();
  module.def("view_of_numpy", view_of_numpy);
}

}  // namespace stridewise::python
