#pragma once

#include <nanobind/nanobind.h>

namespace stridewise::python {

namespace nb = nanobind;

void bind_devices(nb::module_& module);
void bind_numpy(nb::module_& module);
void bind_torch(nb::module_& module);
void bind_views(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_queues(nb::module_& module);
void bind_sorts(nb::module_& module);
void bind_selection(nb::module_& module);
void bind_quantiles(nb::module_& module);
void bind_elements(nb::module_& module);
void bind_searches(nb::module_& module);
void bind_compaction(nb::module_& module);
void bind_scatters(nb::module_& module);
void bind_shape_inference(nb::module_& module);

/// By the names of their platforms. Only in a build with jaxlib's headers.
void add_xla_handlers(const nb::dict& handlers);

/// Binds a function whose arguments are any objects, None too.
template <class... Handles>
void bind_function(nb::module_& module, const char* name, nb::object (*function)(Handles...)) {
  module.def(name, function, (static_cast<void>(sizeof(Handles)), nb::arg().none())...);
}

}  // namespace stridewise::python
