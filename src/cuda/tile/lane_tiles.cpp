#include "cuda/tile/lane_tiles.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace stridewise::detail::cuda {

lane_tiles::lane_tiles(const reduce_pass& job) : lane_tiles(job, true) {}
lane_tiles::lane_tiles(const scan_job& job) : lane_tiles(job, false) {}

lane_tiles::lane_tiles(const arithmetic_job& job, bool reduces)
    : reduces_(reduces),
      slot_size_(reduces ? job.math.value_size() : size_of(job.math.accumulator)),
      tiles_(job.shape, job.to, job.from),
      reading_(tiles_.order_of(tiling::from)),
      // A reduction writes so little that only its input shapes its tiles.
      writing_(reduces ? reading_ : tiles_.order_of(tiling::to)) {
  if (!reduces || !shape_for_threads(job.math.is_scaled())) shape_for_slots();
  blocks_ = blocks_for(tiles_);
  form_teams();
}

/// False if the lanes are too short to give each thread a batch of elements, unless `always`.
bool lane_tiles::shape_for_threads(bool always) {
  tiling::axis& lane = tiles_.axes().front();
  const index_t length = lane.extent;
  index_t fewest = reading_[0] == 0 ? fewest_abreast : 1;
  if (length < (fewest > 1 ? shortest_folded_abreast : fewest_folded)) {
    if (!always) return false;
    fewest = 1;
  }

  // First a tile of threads, for which the lane counts as long as it has work for them.
  const auto wanted = static_cast<std::uint64_t>(divide_up(length, most_folded));
  lane.extent =
      std::clamp(static_cast<index_t>(std::bit_ceil(wanted)), fewest, index_t{tile_threads});
  lane.span = std::min<index_t>(lane.extent, fewest_abreast);
  tiles_.grow(reading_, reading_, [&] { return tiles_.volume() <= tile_threads; });
  thread_spacing_ = static_cast<int>(lane.span);
  lane.extent = length;
  lane.span = std::min(length, lane.span * most_folded);
  return true;
}

void lane_tiles::shape_for_slots() {
  const index_t steps = max_tile_bytes / (tile_threads * slot_size_);
  tiling::axis& lane = tiles_.axes().front();
  lane.span = std::min<index_t>(lane.extent, shortest_chunk);
  tiles_.grow(reading_, writing_, [&] {
    return std::max(steps_in(tiles_, reading_), steps_in(tiles_, writing_)) <= steps;
  });
}

void lane_tiles::form_teams() {
  const tiling::axis& lane = tiles_.axes().front();
  const index_t slots = thread_spacing_ == 0 ? lane.span : thread_spacing_;
  teams_.length = static_cast<int>(slots);
  teams_.last_length = static_cast<int>(std::min(slots, lane.extent - (chunks() - 1) * lane.span));
  teams_.lanes = static_cast<int>(tiles_.volume() / lane.span);
  const unsigned count = std::bit_ceil<unsigned>(std::min(teams_.lanes, tile_threads));
  teams_.team_bits = std::countr_zero(count);
  teams_.run_length = static_cast<int>(divide_up(slots, tile_threads / count) | 1);
  const index_t banks = 4 * warp_threads / slot_size_;
  teams_.pitch = static_cast<int>(count == 1 ? slots : padded(slots, divide_up(banks, count)));

  teams_.last_chunk = chunks() - 1;
  teams_.blocks_apart = 1;
  for (const int* number = reading_.begin(); *number != 0; ++number) {
    teams_.blocks_apart *= tiles_.axes()[*number].tiles();
  }
  teams_.by_blocks_apart = divisor{teams_.blocks_apart};
  teams_.by_chunks = divisor{chunks()};
}

tile_plan<2> lane_tiles::plan(const arithmetic_job& job) const {
  per_axis<index_t> slots(reading_.size());
  slots[0] = slot_size_;
  index_t stride = teams_.pitch * slot_size_;
  for (const int number : reading_) {
    if (number != 0) slots[number] = std::exchange(stride, stride * tiles_.axes()[number].span);
  }
  return make_plan<2>(tiles_,
                      {{{job.to.origin, &writing_, reduces_ ? 1 : 0},
                        {job.from.origin, &reading_, thread_spacing_}}},
                      reading_, slots, reduces_);
}

}  // namespace stridewise::detail::cuda
