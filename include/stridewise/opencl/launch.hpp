#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array.hpp>
#include <stridewise/nd_range.hpp>
#include <stridewise/opencl/interop.hpp>
#include <stridewise/opencl/program.hpp>
#include <stridewise/pointer/byte_ptr.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <ranges>
#include <type_traits>
#include <variant>

namespace stridewise {
namespace opencl {

/// The argument for a `__local` pointer: this many bytes for each group.
struct local_memory {
  template <std::integral Integer>
  explicit local_memory(Integer size) : bytes(static_cast<index_t>(size)) {}

  index_t bytes;
};

}  // namespace opencl

namespace detail::opencl {

struct plain_value {
  const void* bytes;
  element_format format;
};

using kernel_argument =
    std::variant<plain_value, any_view, any_const_view, _cl_mem*, stridewise::opencl::local_memory>;

template <class T>
inline constexpr bool is_view_or_array = false;
template <class T, int Rank>
inline constexpr bool is_view_or_array<view<T, Rank>> = true;
template <class T, int Rank>
inline constexpr bool is_view_or_array<array<T, Rank>> = true;

/// What holds an address in the host's memory, which would mean nothing to a kernel.
template <class T>
concept host_reference =
    std::is_pointer_v<std::decay_t<T>> || std::ranges::borrowed_range<T> || mdspan_like<T> ||
    std::input_or_output_iterator<T> || one_of<T, byte_ptr, const_byte_ptr>;

template <class Source>
kernel_argument as_argument(Source& source) {
  using type = std::remove_cv_t<Source>;
  if constexpr (is_view_or_array<type>) {
    return basic_any_view<const_like<element_of<Source>, void>>{source};
  } else if constexpr (one_of<type, any_view, any_const_view, _cl_mem*,
                              stridewise::opencl::local_memory>) {
    return source;
  } else if constexpr (std::is_null_pointer_v<type>) {
    return static_cast<_cl_mem*>(nullptr);
  } else {
    static_assert(!host_reference<type> && bitwise_copyable<type>,
                  "an OpenCL kernel cannot reach the host's memory: give it an array, a view, a "
                  "cl_mem or a trivially copyable value");
    return plain_value{__builtin_addressof(source), {dtype_of_v<type>, sizeof(type)}};
  }
}

void launch(queue& q, user_kernel& kernel, const nd_range& range,
            std::initializer_list<kernel_argument> arguments);
void launch_folded(queue& q, user_kernel& kernel, const integers& extents,
                   std::initializer_list<kernel_argument> arguments);

}  // namespace detail::opencl

namespace opencl {

/// Queues `kernel` for each work-item of `range`. Give a view or an `array` for each `SW_VIEW`, a
/// `cl_mem` or a whole array for a `__global` or `__constant` pointer, `local_memory` for a
/// `__local` one, and otherwise a value of the parameter's type. The range's own local memory, if
/// it has any, is one more argument at the end.
///
/// Throws as `check` does, against the kernel's limits too, and throws `argument_error` for
/// arguments that do not suit the kernel or that the queue cannot reach.
template <class... Arguments>
void launch(queue& q, const kernel& kernel, const nd_range& range, Arguments&&... arguments) {
  detail::opencl::launch(q, state_of(kernel), range, {detail::opencl::as_argument(arguments)...});
}

/// The same for 1 to 32 extents of any size. The kernel's first parameter is the `sw_rangeN` of
/// that rank, which takes no argument; `SW_FOLDED_INDEX` finds a work-item's index in it.
template <class... Arguments>
void launch_folded(queue& q, const kernel& kernel, const detail::integers& extents,
                   Arguments&&... arguments) {
  detail::opencl::launch_folded(q, state_of(kernel), extents,
                                {detail::opencl::as_argument(arguments)...});
}

}  // namespace opencl
}  // namespace stridewise
