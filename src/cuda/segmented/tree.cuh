#pragma once

#include "core/jobs/segmented.hpp"
#include "core/layout/scratch_layout.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/lane_grid.cuh"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"
#include "cuda/tile/launch.cuh"

#include <array>
#include <cstdint>

// A segment tree over each lane, in scratch. Level 0 is the lane itself, and a node of any other
// level holds the total of eight neighbours below it. The tree's shape depends only on the lane's
// length, so the bits repeat, and no thread has much to do however the segments' lengths are mixed.

namespace stridewise::detail::cuda {

inline constexpr int fan_bits = 3;
inline constexpr int fan_out = 1 << fan_bits;
inline constexpr int most_tree_levels = 21;

/// The argument of every kernel that works on the trees.
struct segment_tree {
  segment_tree(const segmented_job& job, bool has_heads, address scratch = {});

  STRIDEWISE_HOST_DEVICE index_t length(int level) const {
    return (job.shape.length + (index_t{1} << fan_bits * level) - 1) >> fan_bits * level;
  }

  segmented_job job;
  stored_type from;
  stored_type to;
  int top = 0;  ///< The level that has one node.
  /// Counted from the first of level 1, and multiples of the fan-out.
  index_t first_nodes[most_tree_levels + 2]{};

  std::byte* totals = nullptr;
  index_t node_stride = 0;
  index_t lane_stride = 0;
  /// For a scan, a byte for each node, with a bit for each child in which a segment starts.
  std::uint8_t* heads = nullptr;
  /// How many offsets there are from the first bad one on, or 0.
  unsigned long long* from_bad_offset = nullptr;
  index_t cleared_bytes = 0;  ///< Those two start as zeros.
  index_t scratch_bytes = 0;

  // What one launch does.
  int lowest_level = 0;
  int highest_level = 0;
  lane_grid grid;
  device_count count;
  bool exclusive = false;
  fault_sink faults;
};

/// A kernel for each size of accumulator. Scaled products take many more registers, so they have
/// their own.
class tree_kernels {
 public:
  template <class KernelFor>
  tree_kernels(const kernel_loader& loader, KernelFor kernel_for) {
    for (const int size : slot_sizes) {
      with_slot_size(size, [&](auto slot) {
        plain_.push_back(loader.load(kernel{kernel_for(slot, std::false_type{}), 0, size}));
        scaled_.push_back(loader.load(kernel{kernel_for(slot, std::true_type{}), 0, size}));
      });
    }
  }

  const sized_kernel<segment_tree>& of(const arithmetic& math) const {
    return smallest_for(math.is_scaled() ? scaled_ : plain_, size_of(math.accumulator));
  }

 private:
  using kernel = sized_kernel<segment_tree>;

  sized_kernels<segment_tree> plain_;
  sized_kernels<segment_tree> scaled_;
};

/// The steps that reductions and scans share.
class tree_builder {
 public:
  explicit tree_builder(const kernel_loader& loader);

  /// Comes first.
  static void clear(const segment_tree& tree, cudaStream_t stream);
  /// Fills the levels from the lowest up.
  void sweep_up(kernel_chain& chain, const segment_tree& tree) const;
  void report_bad_offset(kernel_chain& chain, segment_tree tree, const destination& on) const;

 private:
  tree_kernels up_;
  sized_kernel<segment_tree> report_;
};

/// The level from which one block takes all the higher ones in a single launch.
int first_small_level(const segment_tree& tree);

/// Launches a sweep's kernel for one level, or from a small one, for all up to the top.
void launch_level(kernel_chain& chain, const tree_kernels& kernels, segment_tree tree, int level);

}  // namespace stridewise::detail::cuda
