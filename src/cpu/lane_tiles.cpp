#include "cpu/lane_tiles.hpp"

#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"

#include <algorithm>
#include <cstdlib>

namespace stridewise::detail::cpu {
namespace {

/// A shorter loop does not repay starting it.
constexpr index_t shortest_run = 16;

/// The outer axis whose lanes share patches: the densest one that is long, or else the longest.
int axis_across(const lanes& shape) {
  int chosen = shape.outer_rank - 1;
  for (int axis = chosen - 1; axis >= 0 && shape.outer_extents[chosen] < shortest_run; --axis) {
    if (shape.outer_extents[axis] > shape.outer_extents[chosen]) chosen = axis;
  }
  return std::max(chosen, 0);
}

/// Calls `f` for the pieces [`begin`, `end`) of a strip: a patch that has whole lanes.
void cut_strip(const patch& strip, index_t begin, index_t end, const patch_function& f) {
  const bool alone = strip.lanes == 1 && !strip.side_by_side;
  const index_t whole_pieces = std::min(end, strip.length / piece_length);
  patch own = strip;
  if (alone) {
    // The pieces of a single lane share a patch, as if each were a lane.
    own.elements_in.across = piece_length * own.elements_in.along;
    own.elements_out.across = piece_length * own.elements_out.along;
    own.piece_results.across = own.piece_results.along;
  }
  for (index_t piece = begin; piece < end; piece += alone ? own.lanes : 1) {
    if (alone) own.lanes = std::clamp<index_t>(whole_pieces - piece, 1, group_length);
    own.length = std::min(piece_length, strip.length - piece * piece_length);
    own.elements_in.first = strip.elements_in.at(0, piece * piece_length);
    own.elements_out.first = strip.elements_out.at(0, piece * piece_length);
    own.piece_results.first = strip.piece_results.at(0, piece);
    f(own);
  }
}

}  // namespace

void for_each_patch(const arithmetic_job& job, const operand& elements_out,
                    const operand& piece_results, const patch_function& f) {
  const lanes& shape = job.shape;
  const int across = axis_across(shape);
  const index_t extent = std::max<index_t>(shape.outer_extents[across], 1);
  const bool lanes_are_denser =
      std::abs(job.from.outer_strides[across]) < std::abs(job.from.stride);
  const bool side_by_side =
      std::min(extent, shape.length) < shortest_run ? extent > shape.length : lanes_are_denser;

  // The width of a strip changes no result. Long lanes that share no cache lines go alone.
  const int threads = threads_for(shape.size() / 4);
  const index_t pieces = divide_up(shape.length, piece_length);
  const index_t strips_wanted = divide_up(threads, pieces * (shape.count / extent));
  const index_t width = pieces > 1 && !side_by_side && !lanes_are_denser
                            ? 1
                            : std::clamp(divide_up(extent, strips_wanted), shortest_run,
                                         patch_bytes / job.math.value_size());

  const index_t strips_across = divide_up(extent, width);
  index_t within = 1;
  for (int axis = across + 1; axis < shape.outer_rank; ++axis) within *= shape.outer_extents[axis];
  const auto strip_at = [&](index_t number) -> patch {
    const index_t first_lane = number / within % strips_across * width;
    const index_t lane =
        (number / within / strips_across * extent + first_lane) * within + number % within;
    const auto part_of = [&](const operand& whole) -> patch::part {
      if (!whole.present()) return {};
      return {shape.start(whole, lane), whole.stride, whole.outer_strides[across]};
    };
    return {std::min(width, extent - first_lane),
            shape.length,
            side_by_side,
            part_of(job.from),
            part_of(elements_out),
            part_of(piece_results)};
  };

  parallel_shares(threads, shape.count / extent * strips_across * pieces,
                  [&](index_t begin, index_t end) {
                    for (index_t number = begin / pieces; number * pieces < end; ++number) {
                      const index_t first = number * pieces;
                      cut_strip(strip_at(number), std::max<index_t>(begin - first, 0),
                                std::min(end - first, pieces), f);
                    }
                  });
}

}  // namespace stridewise::detail::cpu
