#pragma once

#include "bindings.hpp"

#include <stridewise/any_view.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace stridewise::python {

using integer_list = std::vector<index_t>;

/// What a call does with an array: it needs only the order of its elements, reads them, writes
/// them, or does both.
enum class use : std::uint8_t { order, read, write, update };

constexpr bool writes(use how) { return how == use::write || how == use::update; }

/// A view that keeps its memory alive.
struct held_view {
  any_view elements;
  /// Needs the GIL to be destroyed, unless it comes from `runner::empty`.
  std::shared_ptr<const void> owner;
};

/// An array that the extension has read by itself, and that a queue can use as it is.
struct plain_array {
  any_view elements;
  /// The number of its CUDA device, or None for the host.
  nb::object gpu;
  nb::handle framework;
};

std::shared_ptr<const void> hold(nb::handle object);

/// The bytes from the start of the first element to the end of the one that lies highest.
index_t reach(const any_view& elements);

/// Frameworks give addresses as integers.
template <class T>
T* pointer_from(nb::handle address) {
  return reinterpret_cast<T*>(nb::cast<std::uintptr_t>(address));  // NOLINT(*-no-int-to-ptr)
}

std::optional<dtype> type_named(std::string_view name);

/// In Python a format is the name of a `dtype`, or the size of an opaque element.
element_format format_from(nb::handle format);
nb::object to_python(element_format format);

nb::object to_python(const integer_list& shape);

/// Strides that count steps of `unit` bytes, as bytes. Throws `argument_error` if one overflows.
integer_list in_bytes(std::string_view name, const integer_list& shape, integer_list strides,
                      index_t unit);

}  // namespace stridewise::python
