#pragma once

// What the harness passes to the functions of a module. native.py declares the same structs.

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace stridewise {
class queue;
}

namespace benchmarks {

/// Where a call runs. It is the first argument of every function.
struct context {
  stridewise::queue* queue;
  void* stream;  ///< The queue's `cudaStream_t` or `cl_command_queue`.
};

struct array {
  void* memory;  ///< An address, or a `cl_mem`.
  bool is_opencl;
  const char* type;  ///< As NumPy names it.
  std::int64_t size;
  std::int64_t rank;
  const std::int64_t* extents;
  const std::int64_t* byte_strides;

  template <class T>
  T* data() const {
    return static_cast<T*>(memory);
  }
};

/// What every function returns: null, or a message that lasts until the next failure.
using failure = const char*;

template <class Function>
failure attempt(Function f) {
  static std::string message;
  try {
    f();
    return nullptr;
  } catch (const std::exception& problem) {
    message = problem.what();
    return message.c_str();
  }
}

/// Specialise it for any other type.
template <class T>
std::string name_of_type() {
  const char* kind = std::is_floating_point_v<T> ? "float" : std::is_signed_v<T> ? "int" : "uint";
  return kind + std::to_string(8 * sizeof(T));
}

/// Attempts `f` with a zero of whichever of `Types` the elements have.
template <class... Types, class Function>
failure with_type(const array& elements, Function f) {
  return attempt([&] {
    const bool found = ((name_of_type<Types>() == elements.type && (f(Types{}), true)) || ...);
    if (!found) throw std::invalid_argument{std::string{"it is not compiled for "} + elements.type};
  });
}

}  // namespace benchmarks
