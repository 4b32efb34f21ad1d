#include "gil.hpp"
#include "view.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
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

/// DLPack's codes for its kinds of float8, float6 and float4.
constexpr bool is_narrow_float(std::uint8_t type_code) { return 7 <= type_code && type_code <= 17; }

dtype from_dlpack(const std::string& name, nb::dlpack::dtype type) {
  for (const auto& row : codes) {
    if (to_dlpack(row.first) == type) return row.first;
  }
  if (is_narrow_float(type.code)) {
    throw type_error(name + " has a float" + std::to_string(type.bits) +
                     " type, which Stridewise does not know; convert it to float16 or float32");
  }
  throw type_error(name + " has the DLPack type with code " + std::to_string(type.code) + ", " +
                   std::to_string(type.bits) + " bits and " + std::to_string(type.lanes) +
                   " lanes, which is not a bool or a number that Stridewise knows");
}

// nanobind can take a capsule too, but it ignores the version and the flag for a copy, and writes
// strides into the producer's tensor.
struct legacy_tensor {
  static constexpr const char* unused = "dltensor";
  static constexpr const char* used = "used_dltensor";

  nb::dlpack::dltensor tensor;
  void* context;
  void (*deleter)(legacy_tensor*);
};

struct versioned_tensor {
  static constexpr const char* unused = "dltensor_versioned";
  static constexpr const char* used = "used_dltensor_versioned";

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(versioned_tensor*);
  // What follows may differ in another major version.
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

/// Null unless the capsule holds a `Managed`, whose deleter is then ours to call.
template <class Managed>
std::shared_ptr<Managed> consume(nb::handle capsule) {
  if (!PyCapsule_IsValid(capsule.ptr(), Managed::unused)) return {};
  auto* const managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::unused));
  PyCapsule_SetName(capsule.ptr(), Managed::used);
  return {managed, [](Managed* done) {
            if (done->deleter != nullptr) parking_at_exit([&] { done->deleter(done); });
          }};
}

any_view view_of_tensor(const std::string& name, const nb::dlpack::dltensor& tensor) {
  const dtype type = from_dlpack(name, tensor.dtype);
  if (tensor.ndim < 0 || tensor.ndim > max_rank) {
    throw argument_error(name + " has rank " + std::to_string(tensor.ndim) +
                         ", but must have from 0 to " + std::to_string(max_rank));
  }
  if (tensor.ndim > 0 && tensor.shape == nullptr) {
    throw argument_error(name + " has axes, but its shape is null");
  }
  std::intptr_t start = 0;
  if (__builtin_add_overflow(reinterpret_cast<std::intptr_t>(tensor.data), tensor.byte_offset,
                             &start)) {
    throw argument_error(name + " has byte_offset " + std::to_string(tensor.byte_offset) +
                         ", with which its address exceeds 63 bits");
  }
  void* const first = reinterpret_cast<void*>(start);  // NOLINT(*-no-int-to-ptr)
  const integer_list shape(tensor.shape, tensor.shape + tensor.ndim);
  const any_view view =
      tensor.strides == nullptr
          ? any_view{first, type, shape}
          : any_view{first, type, shape,
                     in_bytes(name, shape, {tensor.strides, tensor.strides + tensor.ndim},
                              size_of(type))};
  if (tensor.data == nullptr && !view.empty()) {
    throw argument_error(name + " has elements, but its data is null");
  }
  return view;
}

/// The view, the device's type and number, and the flags.
nb::tuple view_of_capsule(const std::string& name, nb::handle capsule) {
  const auto described = [&](const auto& managed, std::uint64_t flags) {
    const nb::dlpack::dltensor& tensor = managed->tensor;
    return nb::make_tuple(held_view{view_of_tensor(name, tensor), managed},
                          tensor.device.device_type, tensor.device.device_id, flags);
  };
  if (const auto managed = consume<versioned_tensor>(capsule)) {
    if (managed->major == 1) return described(managed, managed->flags);
    throw argument_error(name + " is a tensor of DLPack " + std::to_string(managed->major) + "." +
                         std::to_string(managed->minor) + ", but the major version must be 1");
  }
  if (const auto managed = consume<legacy_tensor>(capsule)) return described(managed, 0);
  throw type_error(name + ".__dlpack__ did not return an unused DLPack capsule");
}

/// A result for another package to take. A consumer may free it on any thread, even while the
/// interpreter ends, so unlike nanobind's it does not then ask for the GIL.
struct exported {
  held_view dense;
  int device_type;
  int device_number;

  template <class Managed>
  nb::object capsule(Managed managed) const {
    struct with_owner : Managed {
      held_view dense;
      integer_list shape;
      integer_list strides;
    };
    const any_view& elements = dense.elements;
    auto own = std::make_unique<with_owner>(with_owner{managed, dense, elements.extents(), {}});
    for (int axis = 0; axis < elements.rank(); ++axis) {
      own->strides.push_back(elements.byte_stride(axis) / elements.element_size());
    }
    own->tensor = {elements.empty() ? nullptr : elements.data(),
                   {device_type, device_number},
                   elements.rank(),
                   to_dlpack(elements.dtype()),
                   own->shape.data(),
                   own->strides.data(),
                   0};
    own->deleter = [](Managed* done) { delete static_cast<with_owner*>(done); };
    PyObject* const made = PyCapsule_New(static_cast<Managed*>(own.get()), Managed::unused,
                                         [](PyObject* dropped) { consume<Managed>(dropped); });
    if (made == nullptr) throw nb::python_error{};
    std::ignore = own.release();
    return nb::steal(made);
  }

  /// The work is done, so no stream need wait.
  nb::object dlpack(const nb::kwargs& asked) const {
    const auto option = [&](const char* name) { return asked.get(name, nb::none()); };
    const nb::object place = option("dl_device");
    if (option("copy").is(nb::bool_{true}) || !(place.is_none() || place.equal(device()))) {
      throw nb::buffer_error("a result of Stridewise can be shared, but not copied or moved");
    }
    const nb::object version = option("max_version");
    if (version.is_none() || nb::cast<int>(version[0]) < 1) return capsule(legacy_tensor{});
    return capsule(versioned_tensor{1, 0, nullptr, nullptr, 0, {}});
  }

  nb::object device() const { return nb::make_tuple(device_type, device_number); }
};

/// `view` is from a queue of our own. Without `gpu` it is on the host.
exported as_dlpack(const held_view& view, nb::handle gpu) {
  if (gpu.is_none()) return {view, nb::device::cpu::value, 0};
  return {view, nb::device::cuda::value, nb::cast<int>(gpu)};
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  module.def("view_of_capsule", view_of_capsule, nb::arg("name"), nb::arg("capsule").none());
  nb::class_<exported>(module, "Exported")
      .def("__dlpack__", &exported::dlpack)
      .def("__dlpack_device__", &exported::device);
  module.def("as_dlpack", as_dlpack, nb::arg("view"), nb::arg("gpu").none());
}

}  // namespace stridewise::python
