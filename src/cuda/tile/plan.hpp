#pragma once

#include "core/tiling.hpp"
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

inline constexpr int warp_size = 32;

/// A move within a tile. Moves add up.
struct tile_move {
  index_t offset = 0;      ///< In the operand's bytes.
  std::uint32_t slot = 0;  ///< In bytes of shared memory.
  /// A bit field for each axis, so that one subtraction tests them all against the tile's edges.
  std::uint32_t coordinates = 0;
};

/// A field of its own in `tile_move::coordinates`, which puts a move outside every tile.
inline constexpr std::uint32_t nowhere = 1U << 28;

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
