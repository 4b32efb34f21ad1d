#pragma once

// The standard library, for the headers that kernels use. NVRTC has none, so there `std` means
// libcu++, inside our namespace only.

#ifndef __CUDACC_RTC__

#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iosfwd>
#include <iterator>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>

#else

#include <cuda/std/array>
#include <cuda/std/concepts>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/iterator>
#include <cuda/std/ranges>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace stridewise::std {

using namespace ::cuda::std;
using ::memcpy;

// Only `<<` and `<=>` name these, and both are for the host.
template <class Char, class Traits>
class basic_ostream;
class strong_ordering {};

}  // namespace stridewise::std

#endif

namespace stridewise::detail {

/// For specialisations, which are written outside our namespace.
namespace standard_ranges = std::ranges;

}  // namespace stridewise::detail
