// stridewise._native: the package's functions. Its Python files give them signatures and
// docstrings, and say how to read and make each framework's arrays.

#include "bindings.hpp"
#include "hooks.hpp"

#include <stridewise/error.hpp>

#include <exception>

namespace stridewise::python {
namespace {

/// What it does not catch goes on to nanobind, which makes any other `error` a RuntimeError.
void translate(const std::exception_ptr& thrown, void* numpy_axis_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const type_error& problem) {
    PyErr_SetString(PyExc_TypeError, problem.what());
  } catch (const axis_error& problem) {
    PyErr_SetString(static_cast<PyObject*>(numpy_axis_error), problem.what());
  } catch (const index_error& problem) {
    PyErr_SetString(PyExc_IndexError, problem.what());
  } catch (const argument_error& problem) {
    PyErr_SetString(PyExc_ValueError, problem.what());
  } catch (const out_of_memory& problem) {
    PyErr_SetString(PyExc_MemoryError, problem.what());
  }
}

void set_hooks(const nb::kwargs& given) {
  const auto hook = [&](const char* name) { return nb::object{given[name]}.release(); };
  hooks = {hook("NUMPY"),       hook("framework_of"), hook("converted"), hook("cast_like"),
           hook("in_one_unit"), hook("own_queue"),    hook("type_name")};
}

}  // namespace
}  // namespace stridewise::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro chooses the parameter's type.
NB_MODULE(_native, module) {
  using namespace stridewise::python;

  // A daemon thread still holds its queues when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::object axis_error = nb::module_::import_("numpy.exceptions").attr("AxisError");
  nb::register_exception_translator(translate, axis_error.release().ptr());

  module.attr("version") = STRIDEWISE_VERSION_TEXT;
  module.def("set_hooks", set_hooks);
  bind_devices(module);
  bind_numpy(module);
  bind_torch(module);
  bind_views(module);
  bind_dlpack(module);
  bind_queues(module);
  bind_sorts(module);
  bind_selection(module);
  bind_quantiles(module);
  bind_elements(module);
  bind_searches(module);
  bind_compaction(module);
  bind_scatters(module);
  bind_shape_inference(module);

  const nb::dict xla_handlers;
#ifdef STRIDEWISE_HAS_JAX
  add_xla_handlers(xla_handlers);
#endif
  module.attr("xla_handlers") = xla_handlers;
}
