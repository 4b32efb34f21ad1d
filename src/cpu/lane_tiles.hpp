#pragma once

#include "core/jobs/arithmetic.hpp"

#include <array>
#include <cstddef>
#include <functional>

namespace stridewise::detail::cpu {

/// Lanes are cut into pieces of this many groups of this many elements. No running result takes
/// in more values, which bounds its rounding error, and no cut depends on the number of threads.
inline constexpr index_t group_length = 32;
inline constexpr index_t piece_length = group_length * group_length;

/// The most bytes of accumulators for the lanes of a patch.
inline constexpr index_t patch_bytes = 8 << 10;

/// Room for accumulators, by default one for each lane of a patch. It is not initialised.
template <class T, index_t Count = patch_bytes / sizeof(T)>
using buffer = std::array<T, Count>;

/// One piece each of some neighbouring lanes.
struct patch {
  /// An operand's part of it.
  struct part {
    std::byte* first = nullptr;
    index_t along = 0;   ///< The stride within a lane.
    index_t across = 0;  ///< From lane to lane.

    std::byte* at(index_t lane, index_t position) const {
      return first + lane * across + position * along;
    }
  };

  index_t lanes = 0;
  index_t length = 0;
  /// Whether to work on all lanes at once, position by position, and not on one after another.
  bool side_by_side = false;
  part elements_in;
  part elements_out;
  part piece_results;
};

using patch_function = std::function<void(const patch&)>;

/// Calls `f` for each patch, on several threads. `piece_results` has one element for each piece;
/// it or `elements_out` may be absent.
void for_each_patch(const arithmetic_job& job, const operand& elements_out,
                    const operand& piece_results, const patch_function& f);

}  // namespace stridewise::detail::cpu
