#pragma once

#include "core/jobs/arithmetic.hpp"
#include "core/jobs/copy.hpp"
#include "core/jobs/device_count.hpp"
#include "core/jobs/indexed_axis.hpp"

#include <cstdint>

// In both jobs the lanes run along the indexed axis, and `to` has a stride of 0 along them. An
// element goes `axis.stride` times its index's position further on. An index out of range is
// skipped, since `check_indices_job` has reported it.

namespace stridewise::detail {

/// `to[indices[i]] = from[i]`. Where an index repeats in a lane, the last wins.
struct scatter_job : copy_job {
  enum class repeats : std::uint8_t {
    never,
    /// Only as neighbours. One more index follows each lane, and is out of range.
    together,
    /// Only for a back end that `scatters_in_order`.
    anywhere,
  };

  operand indices;  ///< Aligned.
  indexed_axis axis;
  repeats indices_repeat = repeats::never;
  device_count validity;  ///< If present and 0, nothing is written.
};

/// `to[indices[i]] = op(to[indices[i]], from[i])`. All lanes have the same indices, and none
/// repeats unless the back end `scatters_in_order`.
struct accumulate_job : arithmetic_job {
  operand indices;  ///< Aligned.
  indexed_axis axis;
  device_count validity;  ///< If 0, nothing is written.
  device_count count;     ///< If present, the lanes end there.
};

/// `from` and `indices` have one shape, which is that of `to` but along `axis`. None is empty.
scatter_job make_scatter_job(const any_const_view& from, const any_const_view& indices,
                             const any_view& to, int axis);
/// The same along axis 0, and `indices` has rank 1.
accumulate_job make_accumulate_job(const any_const_view& from, const any_const_view& indices,
                                   const any_view& to);

}  // namespace stridewise::detail
