// Before 3.14, CPython ends a daemon thread that asks for the GIL during shutdown by unwinding its
// stack, which aborts the process if that passes through C++. These park the thread, as 3.14 does.

#pragma once

#include "bindings.hpp"

#include <cxxabi.h>
#include <unistd.h>

namespace stridewise::python {

template <class Function>
auto parking_at_exit(const Function& takes_the_gil) {
  try {
    return takes_the_gil();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

/// Calls Python code, which may let go of the GIL and ask for it again.
template <class... Arguments>
nb::object ask(nb::handle callable, const Arguments&... arguments) {
  return parking_at_exit([&] { return callable(arguments...); });
}

class without_gil {
 public:
  without_gil() = default;
  without_gil(const without_gil&) = delete;
  without_gil& operator=(const without_gil&) = delete;
  ~without_gil() {
    parking_at_exit([&] { PyEval_RestoreThread(thread_); });
  }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

class with_gil {
 public:
  with_gil() = default;
  with_gil(const with_gil&) = delete;
  with_gil& operator=(const with_gil&) = delete;
  ~with_gil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = parking_at_exit(PyGILState_Ensure);
};

}  // namespace stridewise::python
