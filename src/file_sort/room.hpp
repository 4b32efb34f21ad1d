#pragma once

#include "file_sort/budget.hpp"

#include <stridewise/detail/require.hpp>

namespace stridewise::file_sort {

/// The memory for work that cannot go in pieces. Where it is short an allocation may still succeed,
/// and the kernel then kills the process that uses it.
class room {
 public:
  room(const char* work, const char* advice) : work_(work), advice_(advice) {}

  index_t left() const { return left_; }

  /// Counts bytes before they are allocated.
  void take(index_t bytes) {
    if (bytes > left_) overflow();
    left_ -= bytes;
  }

  /// Throws `out_of_memory`.
  [[noreturn]] void overflow() const {
    detail::refuse<out_of_memory>(work_, " needs more than the ", free_ >> 20,
                                  " MiB of memory that are free; ", advice_);
  }

 private:
  const char* work_;
  const char* advice_;
  index_t free_ = host_budget({});
  index_t left_ = free_;
};

}  // namespace stridewise::file_sort
