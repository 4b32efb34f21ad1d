#include "core/jobs/segmented.hpp"
#include "core/jobs/fill.hpp"
#include "core/layout/scratch_layout.hpp"
#include "opencl/arithmetic.hpp"
#include "opencl/jobs.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <span>

namespace stridewise::detail::opencl {
namespace {

bool is_top(tree_level level) { return level.count <= fan_out; }

/// Of one lane, with the gaps between levels.
index_t count_nodes(index_t length) {
  tree_level level = level_of_elements(length);
  while (!is_top(level)) level = parents_of(level);
  return parents_of(level).first;
}

/// The nodes of neighbouring lanes lie side by side if their elements do.
operand lay_out_nodes(const segmented_job& job, index_t nodes, address origin) {
  const bool lanes_cross = std::ranges::any_of(
      std::span{job.from.outer_strides}.first(job.shape.outer_rank),
      [&](index_t stride) { return stride != 0 && std::abs(stride) < std::abs(job.from.stride); });
  lanes shape = job.shape;
  shape.length = lanes_cross ? 1 : std::max<index_t>(nodes, 1);
  operand laid_out = dense_operand(shape, origin, job.math.value_size());
  if (lanes_cross) laid_out.stride *= shape.count;
  return laid_out;
}

/// The segment trees of a job's lanes, and the kernels that work on them.
class segment_trees {
 public:
  segment_trees(const segmented_job& job, bool has_heads, address scratch)
      : job_(&job),
        node_count_(count_nodes(job.shape.length)),
        heads_(has_heads ? scratch + parts_.add(head_words(), sizeof(ulong)) : address{}),
        nodes_(lay_out_nodes(
            job, node_count_,
            scratch + parts_.add(node_count_ * job.shape.count, job.math.value_size()))) {}

  index_t scratch_bytes() const { return parts_.bytes(); }

  void reduce(stream& on, device_count count) const {
    const segment_offsets& offsets = job_->segments;
    const address failed = on.clear_bad_offset();
    build(on);
    launch(on, "reduce_segments", offsets.count, offsets.origin, offsets.stride, type_of(offsets),
           offsets.count, job_->shape.length, count.place, failed);
    report_bad_offset(on, failed);
  }

  void scan(stream& on, bool exclusive) const {
    const address failed = on.clear_bad_offset();
    mark_heads(on, failed);
    build(on);
    scan_down_to(on, level_of_elements(job_->shape.length), failed, exclusive);
    report_bad_offset(on, failed);
  }

 private:
  /// Even a lane with no nodes has a byte for the heads among its elements.
  index_t head_words() const { return std::max<index_t>(node_count_ / fan_out, 1); }

  void mark_heads(stream& on, address failed) const {
    alignas(fill_job::widest_word) const std::array<std::byte, fill_job::widest_word> zeros{};
    const index_t words = head_words();
    const any_view heads{any_layout::dense(heads_, sizeof(ulong), 1, &words), dtype::uint64};
    run(on, make_fill_job(zeros.data(), heads), {});
    launch_on_offsets(on, "mark_heads", job_->segments.count + 1, failed, heads_);
  }

  void report_bad_offset(stream& on, address failed) const {
    launch_on_offsets(on, "report_bad_offset", 1, failed, on.notes_buffer(),
                      on.expect_fault(fault::bad_offset, job_->call));
  }

  void build(stream& on) const {
    for (tree_level level = level_of_elements(job_->shape.length); !is_top(level);
         level = parents_of(level)) {
      launch(on, "combine_children", parents_of(level).count, level, heads_);
    }
  }

  void scan_down_to(stream& on, tree_level level, address failed, bool exclusive) const {
    if (!is_top(level)) scan_down_to(on, parents_of(level), failed, false);
    launch(on, "scan_children", parents_of(level).count, level, heads_, failed, cl_int{exclusive});
  }

  /// Launches a kernel of `heads.cl` with an item for each of `count` offsets.
  template <class... Arguments>
  void launch_on_offsets(stream& on, const char* name, index_t count,
                         const Arguments&... arguments) const {
    const segment_offsets& offsets = job_->segments;
    const built_kernel& kernel =
        on.kernel({"segmented/heads.cl", name, {}, head_items, sizeof(long)});
    on.launch(kernel, divide_up(count, kernel.tile()), offsets.origin, offsets.stride,
              type_of(offsets), offsets.count, job_->shape.length, arguments...);
  }

  /// Launches a kernel of `tree.cl` for `count` nodes or segments of each lane.
  template <class... Arguments>
  void launch(stream& on, const char* name, index_t count, const Arguments&... arguments) const {
    const arithmetic& math = job_->math;
    kernel_variant variant = arithmetic_variant(on, "segmented/tree.cl", name, math, 1);
    if (!math.is_scaled() && !is_complex(math.accumulator)) {
      variant.defines = variant.defines.with("HAS_VECTORS");
    }
    const built_kernel& kernel = on.kernel(variant);

    lanes shape = job_->shape;
    shape.length = count;
    tiling tiles{shape, job_->to, job_->from, nodes_};
    fill_tile(tiles, kernel, tiling::from, tiling::from);
    const index_t rounds =
        std::clamp<index_t>(tiles.tiles() / (chunks_for_a_processor * on.device().processors), 1,
                            variant.is_serial ? serial_tree_rounds : tree_rounds);
    const tile_plan plan{tiles, kernel, rounds << bits_for(tiles.axes()[0].span), {}};
    const auto starts = [&](int operand) {
      return plan.walk_of_lane_starts(operand, tiling::from);
    };
    on.launch(kernel, plan.groups(), job_->to.origin, starts(tiling::to), job_->from.origin,
              starts(tiling::from), nodes_.origin, starts(tiling::indices),
              tree_strides{job_->to.stride, job_->from.stride, nodes_.stride}, plan.finish_grid(on),
              on.notes_buffer(), plan.lane(), masks_of(math.order), math.least_code, arguments...);
  }

  const segmented_job* job_;
  scratch_layout parts_;
  index_t node_count_;
  address heads_;
  operand nodes_;
};

}  // namespace

template <>
index_t scratch_bytes(stream& /*on*/, const segmented_reduce_job& job) {
  return segment_trees{job, false, unplaced_scratch()}.scratch_bytes();
}

template <>
void run(stream& on, const segmented_reduce_job& job, address scratch) {
  segment_trees{job, false, scratch}.reduce(on, job.count);
}

template <>
index_t scratch_bytes(stream& /*on*/, const segmented_scan_job& job) {
  return segment_trees{job, true, unplaced_scratch()}.scratch_bytes();
}

template <>
void run(stream& on, const segmented_scan_job& job, address scratch) {
  segment_trees{job, true, scratch}.scan(on, job.exclusive);
}

}  // namespace stridewise::detail::opencl
