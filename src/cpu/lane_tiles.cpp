#include "cpu/lane_tiles.hpp"

#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"

#include <algorithm>

namespace stridewise::detail::cpu {
namespace {

/// Calls `f` for the chunks [`begin`, `end`) of a strip: a tile that has whole lanes.
void cut_strip(const lane_tile& strip, index_t begin, index_t end, const tile_function& f) {
  const bool alone = strip.lanes == 1 && !strip.side_by_side;
  const index_t whole_chunks = std::min(end, strip.length / chunk_length);
  lane_tile own = strip;
  if (alone) {
    // The chunks of a single lane share a tile, as if each were a lane.
    own.elements_in.across = chunk_length * own.elements_in.along;
    own.elements_out.across = chunk_length * own.elements_out.along;
    own.partials.across = own.partials.along;
  }
  for (index_t chunk = begin; chunk < end; chunk += alone ? own.lanes : 1) {
    if (alone) own.lanes = std::clamp<index_t>(whole_chunks - chunk, 1, group_length);
    own.length = std::min(chunk_length, strip.length - chunk * chunk_length);
    own.elements_in.first = strip.elements_in.at(0, chunk * chunk_length);
    own.elements_out.first = strip.elements_out.at(0, chunk * chunk_length);
    own.partials.first = strip.partials.at(0, chunk);
    f(own);
  }
}

}  // namespace

void for_each_tile(const arithmetic_job& job, const operand& elements_out, const operand& partials,
                   const tile_function& f) {
  const lanes& shape = job.shape;
  lane_strips strips{shape};
  const index_t extent = strips.extent();
  const bool lanes_are_denser = strips.are_denser(job.from, job.from.stride);
  const bool side_by_side =
      std::min(extent, shape.length) < shortest_run ? extent > shape.length : lanes_are_denser;

  // The width of a strip changes no result. Long lanes that share no cache lines go alone.
  const int threads = threads_for(shape.size() / 4);
  const index_t chunks = divide_up(shape.length, chunk_length);
  const index_t strips_wanted = divide_up(threads, chunks * (shape.count / extent));
  if (chunks == 1 || side_by_side || lanes_are_denser) {
    strips.set_width(std::clamp(divide_up(extent, strips_wanted), shortest_run,
                                tile_bytes / job.math.value_size()));
  }

  const auto strip_at = [&](index_t number) -> lane_tile {
    const lane_strips::strip own = strips[number];
    return {own.lanes,
            shape.length,
            side_by_side,
            strips.part_of(job.from, own),
            strips.part_of(elements_out, own),
            strips.part_of(partials, own)};
  };

  parallel_ranges(threads, strips.count() * chunks, [&](index_t begin, index_t end) {
    for (index_t number = begin / chunks; number * chunks < end; ++number) {
      const index_t first = number * chunks;
      cut_strip(strip_at(number), std::max<index_t>(begin - first, 0),
                std::min(end - first, chunks), f);
    }
  });
}

}  // namespace stridewise::detail::cpu
