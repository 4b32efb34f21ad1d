#pragma once

#include "core/jobs/copy.hpp"

namespace stridewise::detail {

/// A copy from one element in pageable host memory, which has been read once the job is queued.
struct fill_job : copy_job {
  /// The most bytes in that element. `fill` cuts a larger one into fields.
  static constexpr index_t max_bytes = 256;
  static constexpr index_t widest_word = 16;
};

/// `pattern` is aligned to the widest word, and repeats the element for at least that many bytes.
/// `to` is not empty.
fill_job make_fill_job(const std::byte* pattern, const any_view& to);

}  // namespace stridewise::detail
