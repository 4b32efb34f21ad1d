#include "view.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

namespace stridewise::python {
namespace {

using code = nb::dlpack::dtype_code;

constexpr std::pair<dtype, code> codes[] = {
    {dtype::boolean, code::Bool},      {dtype::int8, code::Int},
    {dtype::int16, code::Int},         {dtype::int32, code::Int},
    {dtype::int64, code::Int},         {dtype::uint8, code::UInt},
    {dtype::uint16, code::UInt},       {dtype::uint32, code::UInt},
    {dtype::uint64, code::UInt},       {dtype::float16, code::Float},
    {dtype::bfloat16, code::Bfloat},   {dtype::float32, code::Float},
    {dtype::float64, code::Float},     {dtype::complex64, code::Complex},
    {dtype::complex128, code::Complex}};

nb::dlpack::dtype to_dlpack(dtype type) {
  const auto* row = std::ranges::find(codes, type, &std::pair<dtype, code>::first);
  if (row == std::end(codes)) throw type_error("DLPack has no type " + std::string{name_of(type)});
  return {static_cast<std::uint8_t>(row->second), static_cast<std::uint8_t>(8 * size_of(type)), 1};
}

dtype from_dlpack(nb::dlpack::dtype type) {
  for (const auto& row : codes) {
    if (to_dlpack(row.first) == type) return row.first;
  }
  throw type_error("the DLPack type with code " + std::to_string(type.code) + ", " +
                   std::to_string(type.bits) + " bits and " + std::to_string(type.lanes) +
                   " lanes is not a bool or a number that Stridewise knows");
}

template <class Tensor>
held_view view_of_tensor(const Tensor& tensor) {
  const dtype type = from_dlpack(tensor.dtype());
  const integer_list shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  integer_list strides(tensor.stride_ptr(), tensor.stride_ptr() + tensor.ndim());
  for (index_t& stride : strides) stride *= size_of(type);
  return {{const_cast<void*>(tensor.data()), type, shape, strides},
          std::make_shared<Tensor>(tensor)};
}

/// The view, and whether it may be written.
std::pair<held_view, bool> view_of_capsule(nb::handle capsule) {
  if (nb::ndarray<> tensor; nb::try_cast(capsule, tensor, false))
    return {view_of_tensor(tensor), true};
  if (nb::ndarray<nb::ro> tensor; nb::try_cast(capsule, tensor, false))
    return {view_of_tensor(tensor), false};
  throw type_error("__dlpack__ did not return an unused capsule of DLPack 0 or 1");
}

/// `view` is dense and row-major. Without `gpu` it is on the host.
nb::ndarray<nb::array_api> as_dlpack(nb::handle view, nb::handle gpu) {
  const any_view& elements = nb::cast<const held_view&>(view).elements;
  const integer_list extents = shape_of(elements);
  const std::vector<std::size_t> shape(extents.begin(), extents.end());
  return {elements.data(),
          shape.size(),
          shape.data(),
          view,
          nullptr,
          to_dlpack(elements.dtype()),
          gpu.is_none() ? nb::device::cpu::value : nb::device::cuda::value,
          gpu.is_none() ? 0 : nb::cast<int>(gpu)};
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  module.def("view_of_capsule", view_of_capsule);
  module.def("as_dlpack", as_dlpack, nb::arg("view"), nb::arg("gpu").none());
}

}  // namespace stridewise::python
