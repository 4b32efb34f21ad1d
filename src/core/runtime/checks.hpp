#pragma once

#include "core/runtime/backend.hpp"

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>

#include <string>

namespace stridewise::detail {

/// A view with the name that the caller knows it by.
struct argument {
  const char* name;
  any_const_view view;
};

/// "float32", or "opaque of 12 bytes".
std::string describe(element_format format);

/// "(3, 5)", or "(3,)".
std::string describe_shape(const any_layout& layout);
std::string describe_strides(const any_layout& layout);

/// The checks that algorithms share. Each throws an `argument_error` that starts with the call.
class checker {
 public:
  checker(const char* call, const backend& device) : call_(call), device_(&device) {}

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    throw argument_error(message(call_, ": ", parts...));
  }

  template <class... Parts>
  [[noreturn]] void refuse_type(const argument& checked, const Parts&... reason) const {
    throw type_error(message(call_, ": ", checked.name, " has type ",
                             describe(checked.view.format()), reason...));
  }

  void same_shape(const argument& checked, const argument& model) const;
  /// Checks an output against what `result_of` gives for it.
  void result_shape(const argument& checked, const array_spec& result) const;
  /// As `same_shape`, but `checked` may have more axes at the end.
  void same_leading_shape(const argument& checked, const argument& model) const;
  void same_format(const argument& checked, const argument& model) const;

  /// Checks that the view describes memory that the device can use or transfer, and says which.
  reach locate(const argument& checked) const;
  /// Checks that the device's kernels can use the view.
  void input(const argument& checked) const;
  /// Checks that no two elements share a byte.
  void writable(const argument& checked) const;
  /// Checks both.
  void output(const argument& checked) const;
  void disjoint(const argument& a, const argument& b) const;

 private:
  const char* call_;
  const backend* device_;
};

}  // namespace stridewise::detail
