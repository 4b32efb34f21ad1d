#include "gil.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <stridewise/cpu.hpp>
#include <stridewise/device.hpp>

#include <vector>

namespace stridewise::python {
namespace {

nb::dict limits_of(device asked) {
  const device_limits limits = asked.limits();
  const auto per_dimension = [&](const auto& values) {
    return std::vector(values.begin(), values.begin() + limits.max_dimensions);
  };
  nb::dict named;
  named["max_dimensions"] = limits.max_dimensions;
  named["max_group_extent"] = per_dimension(limits.max_group_extent);
  named["max_group_size"] = limits.max_group_size;
  named["max_group_count"] = per_dimension(limits.max_group_count);
  named["local_memory_bytes"] = limits.local_memory_bytes;
  named["max_allocation_bytes"] = limits.max_allocation_bytes;
  named["memory_bytes"] = limits.memory_bytes;
  return named;
}

}  // namespace

void bind_devices(nb::module_& module) {
  nb::class_<device>(module, "Device")
      .def(nb::init<std::string_view>())
      .def_static("all", &device::all, nb::call_guard<without_gil>{})
      .def_prop_ro("id", &device::id)
      .def_prop_ro("name", &device::name)
      .def_prop_ro("limits", limits_of);
  module.def("max_threads", cpu::max_threads);
  module.def("set_max_threads", cpu::set_max_threads);
  module.attr("left_out") = STRIDEWISE_LEFT_OUT;
}

}  // namespace stridewise::python
