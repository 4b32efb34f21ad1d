#pragma once

#include "opencl/runtime/api.hpp"

#include <stridewise/any_view.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stridewise::detail::opencl {

/// A parameter as its author sees it, so an `SW_VIEW` is one.
struct parameter {
  enum class role : std::uint8_t { value, pointer, view, local_pointer, image, sampler };

  role takes = role::value;
  std::string name;
  /// Of the value, or of what is pointed to.
  std::string type;
  bool read_only = false;
  /// Of a view.
  int rank = 0;
};

/// What a kernel's source says of how to launch it.
struct signature {
  std::string name;
  std::vector<parameter> parameters;
  /// x first; zeros if any group will do.
  std::array<index_t, 3> required_group{};
  index_t local_memory_bytes = 0;
};

/// Without this option, a driver need not describe parameters.
inline constexpr const char* describing_option = "-cl-kernel-arg-info";

/// The signatures of a program that was built from source, as text that can be stored.
std::string describe_kernels(cl_program program, cl_device_id device);
std::vector<signature> parse_signatures(const std::string& description);

/// Nothing unless the type is one of the language's or of `stridewise.clh`.
std::optional<element_format> format_of_type(const std::string& type);

/// The N of `sw_rangeN`. Nothing for any other type.
std::optional<int> rank_of_range(const std::string& type);

}  // namespace stridewise::detail::opencl
