#pragma once

#include "core/jobs/tiling.hpp"
#include "cuda/hardware.hpp"
#include "cuda/tile/tuning.hpp"

#include <stridewise/detail/divisor.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// How blocks walk through the tiles of a job, worked out on the host so that a kernel spends a few
// additions on each element, whatever the rank and strides. Each block takes one tile. Its threads
// take the densest axes of an operand, and move together through the rest in steps.

namespace stridewise::detail::cuda {

/// A move within a tile. Moves add up.
struct tile_move {
  index_t offset = 0;      ///< In the operand's bytes.
  std::uint32_t slot = 0;  ///< In bytes of shared memory.
  /// A bit field for each axis, so that one subtraction tests them all against the tile's edges.
  std::uint32_t coordinates = 0;
};

// An axis of which a tile holds 6 positions has the room 1'101: 5 under a guard bit. Taking away
// the coordinate 5 leaves 1'000, and 6 leaves 0'111. The guard is gone, and no other field is hurt.

/// A field of its own in `tile_move::coordinates`, which puts a move outside every tile. It has two
/// bits, for an idle thread on an unused step.
inline constexpr std::uint32_t nowhere = 1U << 28;
inline constexpr std::uint32_t guard_of_nowhere = nowhere << 2;

// A field takes at most twice the logarithm of its span, and a long one hardly more than once.
static_assert(tile_threads * max_steps <= 1 << 14 &&
                  tile_threads * tile_threads * most_folded <= 1 << 26,
              "the fields of a tile's axes must stay below `nowhere`");

/// The way through a tile for one operand.
struct tile_walk {
  struct thread_axis {
    divisor threads;
    tile_move unit;
  };

  std::byte* origin = nullptr;
  int thread_rank = 0;
  int busy_threads = 1;
  int step_count = 1;  ///< Steps after these lead nowhere.
  thread_axis thread_axes[8];
  tile_move steps[max_steps];
};

template <int Operands>
struct tile_plan {
  struct grid_axis {
    divisor tiles;
    std::uint32_t last = 0;
    std::uint32_t shortfall = 0;  ///< Of the last tile's room.
    index_t strides[Operands]{};
  };

  /// The greatest coordinates in a whole tile, each under a guard bit that a greater one clears.
  std::uint32_t room = 0;
  std::uint32_t guards = 0;
  unsigned blocks = 0;
  int grid_rank = 0;
  tile_walk walks[Operands];
  grid_axis grid[31];
};

/// How many steps a walk in `order` takes through a tile.
index_t steps_in(const tiling& tiles, const tiling::axis_order& order);

/// An operand's part in a plan.
struct walk_request {
  address origin;
  const tiling::axis_order* order;
  index_t first_span = 0;  ///< Unless it is 0, the walk covers only so much of axis 0.
};

/// `slots` has the stride of each axis in shared memory, in bytes, or is empty. Blocks take the
/// tiles in `grid_order`. If `reduces`, `to` moves by one element for each tile along axis 0.
template <int Operands>
tile_plan<Operands> make_plan(const tiling& tiles, const std::array<walk_request, Operands>& walks,
                              const tiling::axis_order& grid_order, std::span<const index_t> slots,
                              bool reduces = false);

/// One block for each tile. Throws `limit_error` if no grid is so large.
unsigned blocks_for(const tiling& tiles);

}  // namespace stridewise::detail::cuda
