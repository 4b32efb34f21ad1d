#pragma once

#include "bindings.hpp"

namespace stridewise::python {

/// What the package's Python files do for the extension. `_native.pyi` has the types.
struct python_hooks {
  nb::handle numpy_framework;
  nb::handle framework_of;
  nb::handle converted;
  nb::handle cast_like;
  nb::handle in_one_unit;
  nb::handle own_queue;
  nb::handle type_name;
};

/// Set once, when the package is imported, and never released.
inline python_hooks hooks;

}  // namespace stridewise::python
