#pragma once

#include "core/jobs/partials.hpp"
#include "cuda/tile/plan.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// How a block shares out a tile of chunks of lanes, which lie one after another in shared memory.
/// Each chunk has a team of threads, whose members take runs of it in turn. Neighbouring threads
/// are in different teams.
struct team_layout {
  int lanes = 0;
  int team_bits = 0;   ///< There are 2^team_bits teams; they take more lanes in rounds.
  int pitch = 0;       ///< Slots from one lane to the next.
  int run_length = 0;  ///< The length of a member's run. It is odd, so members use different banks.
  int length = 0;      ///< Of a chunk.
  int last_length = 0;

  std::uint32_t last_chunk = 0;
  std::uint32_t blocks_apart = 0;  ///< Two neighbouring chunks.
  divisor by_blocks_apart;
  divisor by_chunks;
};

/// The tiles of a reduction or a scan.
class lane_tiles {
 public:
  explicit lane_tiles(const reduce_pass& job);
  explicit lane_tiles(const scan_job& job);

  /// Unless it is 0, each thread of a reduction has one slot, for the result of the elements that
  /// lie this many positions apart in its chunk. Otherwise each element has a slot, which is
  /// never so for a scaled product.
  int thread_spacing() const { return thread_spacing_; }

  index_t chunks() const { return tiles_.axes().front().tiles(); }
  index_t blocks() const { return blocks_; }
  const team_layout& teams() const { return teams_; }
  index_t shared_bytes() const { return slot_size_ * teams_.lanes * teams_.pitch; }
  tile_plan<2> plan(const arithmetic_job& job) const;

 private:
  lane_tiles(const arithmetic_job& job, bool reduces);
  bool shape_for_threads(bool always);
  void shape_for_slots();
  void form_teams();

  bool reduces_;
  index_t slot_size_;
  tiling tiles_;
  tiling::axis_order reading_;
  tiling::axis_order writing_;
  int thread_spacing_ = 0;
  index_t blocks_ = 0;
  team_layout teams_;
};

}  // namespace stridewise::detail::cuda
