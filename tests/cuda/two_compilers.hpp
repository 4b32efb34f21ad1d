#pragma once

#include <stridewise/stridewise.hpp>

/// One function type, which files from nvcc and from g++ both give to `for_each_index`.
struct write_index {
  STRIDEWISE_HOST_DEVICE void operator()(stridewise::index_t i) const {
    numbers(i) = static_cast<int>(i);
  }

  stridewise::view<int> numbers;
};

using for_each_function = void (*)(stridewise::queue&, const stridewise::detail::integer (&)[1],
                                   write_index);

/// Its address is taken, so that the linker chooses the function and the inliner does not.
for_each_function for_each_index_without_nvcc();
