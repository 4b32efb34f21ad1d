#pragma once

#include <stridewise/detail/require.hpp>
#include <stridewise/error.hpp>

#include <new>

namespace stridewise::detail {

/// Calls `work`, and turns a failure of `new` in it into `out_of_memory`.
template <class Work>
auto guarding_heap(const char* call, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw out_of_memory(message(call, ": out of host memory"));
  }
}

}  // namespace stridewise::detail
