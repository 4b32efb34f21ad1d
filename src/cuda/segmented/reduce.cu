// A segment tree is built over each lane, and a thread finds a segment's result by a range query.

#include "core/layout/scratch_layout.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/lane_grid.cuh"
#include "cuda/runner.hpp"
#include "cuda/segmented/bad_offset.cuh"
#include "cuda/segmented/tree.cuh"
#include "cuda/tile/launch.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// The most segments that a thread takes at a time: one for each bit of a word.
constexpr int longest_batch = 32;

template <int Size, bool Scaled, class Function>
__device__ void with_own_operation(const arithmetic& math, Function f) {
  with_operation<Size>(math, [&]<class Operation>(const Operation& op) {
    if constexpr (is_scaled<Operation> == Scaled) f(op);
  });
}

struct build_arguments {
  segment_trees trees;
  int lowest_level;
  int highest_level;  ///< Only a single block can take more than one.
  lane_grid grid;
};

template <int Size, bool Scaled>
__global__ void __launch_bounds__(block_threads, Scaled ? 1 : blocks_per_processor)
    build_kernel(const __grid_constant__ build_arguments given) {
  follow_earlier_kernel();
  with_own_operation<Size, Scaled>(given.trees.job.math, [&](const auto& op) {
#pragma unroll 1
    for (int level = given.lowest_level; level <= given.highest_level; ++level) {
      given.grid.for_each(given.trees.length(level), [&](index_t lane, index_t position) {
        lane_tree{op, given.trees, lane}.build(level, position);
      });
      __syncthreads();
    }
  });
}

struct query_arguments {
  segment_trees trees;
  stored_type to;
  offset_check check;
  device_count count;
  lane_grid grid;
};

/// Takes `count` segments, `grid.step()` apart. The short ones come first and the long ones after,
/// so that a warp waits only as many times for a query as one of its threads has long segments.
template <class Operation>
__device__ void reduce_batch(const Operation& op, const query_arguments& given, index_t lane,
                             index_t first, int count) {
  const arithmetic_job& job = given.trees.job;
  const lane_tree tree{op, given.trees, lane};
  const number_lane<typename Operation::number_type, 1> results{job.shape.start(job.to, lane),
                                                                job.to.stride, given.to};
  std::uint32_t long_ones = 0;
#pragma unroll 1
  for (int i = 0; i < count; ++i) {
    const index_t segment = first + i * given.grid.step();
    const segment_offsets& offsets = given.check.offsets;
    if (i + 1 < count) {
      prefetch_line(offsets.origin.pointer() + (segment + given.grid.step()) * offsets.stride);
    }
    const index_range range = offsets.up_to(segment + 1);
    if (!range.fits(job.shape.length)) {
      const bool starts_inside = 0 <= range.begin && range.begin <= job.shape.length;
      given.check.note_bad(starts_inside ? segment + 1 : segment);
    } else if (tree.is_direct(range)) {
      results.store(segment, 1, {op.leave(tree.direct(range))});
    } else {
      long_ones |= 1U << i;
    }
  }
#pragma unroll 1
  for (; long_ones != 0; long_ones &= long_ones - 1) {
    const index_t segment = first + trailing_zeros(long_ones) * given.grid.step();
    results.store(segment, 1, {op.leave(tree.query(given.check.offsets.up_to(segment + 1)))});
  }
}

template <int Size, bool Scaled>
__global__ void __launch_bounds__(block_threads, Scaled ? 1 : blocks_per_processor)
    query_kernel(const __grid_constant__ query_arguments given) {
  follow_earlier_kernel();
  const index_t segments = given.count.read(given.check.offsets.count);
  const int batch = given.grid.even_batch(segments, longest_batch);
  with_own_operation<Size, Scaled>(given.trees.job.math, [&](const auto& op) {
    given.grid.for_each_batch(segments, batch, [&](index_t lane, index_t first, int count) {
      reduce_batch(op, given, lane, first, count);
    });
  });
}

__global__ void report_kernel(const __grid_constant__ offset_check check) {
  follow_earlier_kernel();
  check.report_bad();
}

/// A kernel for each size of accumulator. Scaled products take many more registers, so they have
/// their own.
template <class Arguments>
class arithmetic_kernels {
 public:
  template <class KernelFor>
  arithmetic_kernels(const kernel_loader& loader, KernelFor kernel_for) {
    for (const int size : slot_sizes) {
      with_slot_size(size, [&](auto slot) {
        plain_.push_back(loader.load(kernel{kernel_for(slot, std::false_type{}), 0, size}));
        scaled_.push_back(loader.load(kernel{kernel_for(slot, std::true_type{}), 0, size}));
      });
    }
  }

  const sized_kernel<Arguments>& of(const arithmetic& math) const {
    return smallest_for(math.is_scaled() ? scaled_ : plain_, size_of(math.accumulator));
  }

 private:
  using kernel = sized_kernel<Arguments>;

  sized_kernels<Arguments> plain_;
  sized_kernels<Arguments> scaled_;
};

/// The trees, and where the parts of the scratch start.
struct reduce_plan {
  explicit reduce_plan(const segmented_reduce_job& job)
      : grid(job.shape, job.from, job.segments.count),
        trees(job, grid.lanes_are_closer()),
        from_first_bad(scratch.add(1, sizeof(std::uint64_t))),
        nodes(scratch.add(trees.bytes(), 1)) {}

  lane_grid grid;
  segment_trees trees;
  scratch_layout scratch;
  index_t from_first_bad;
  index_t nodes;
};

class segmented_reduce_runner final : public runner<segmented_reduce_job> {
 public:
  explicit segmented_reduce_runner(const kernel_loader& loader)
      : loader_(loader),
        build_(loader, [](auto size, auto scaled) { return build_kernel<size(), scaled()>; }),
        query_(loader, [](auto size, auto scaled) { return query_kernel<size(), scaled()>; }),
        report_(loader.load(sized_kernel<offset_check>{report_kernel})) {}

  index_t scratch_bytes(const segmented_reduce_job& job) const override {
    return reduce_plan{job}.scratch.bytes();
  }

  void run(const segmented_reduce_job& job, address scratch, const destination& on) const override {
    reduce_plan plan{job};
    plan.trees.nodes = scratch.pointer() + plan.nodes;
    const offset_check offsets{
        job.segments, job.shape.length,
        reinterpret_cast<unsigned long long*>(scratch.pointer() + plan.from_first_bad),
        on.faults_of(job.call)};
    check(cudaMemsetAsync(offsets.from_first_bad, 0, sizeof(std::uint64_t), on.stream),
          "starting on segments");
    kernel_chain chain{loader_, on.stream};
    build(chain, plan.trees);
    chain.launch(query_.of(job.math), plan.grid.tasks(job.segments.count),
                 {plan.trees, stored_as(job.math, job.math.to), offsets, job.count, plan.grid});
    chain.launch_all(report_, 1, offsets);
  }

 private:
  /// A launch for each level, until one block can take all that are left.
  void build(kernel_chain& chain, const segment_trees& trees) const {
    const arithmetic_job& job = trees.job;
    for (int level = 1; level <= trees.top; ++level) {
      const index_t length = trees.length(level);
      const lane_grid grid{job.shape, job.from, length};
      if (length * job.shape.count <= block_threads) {
        return chain.launch(build_.of(job.math), 1, {trees, level, trees.top, grid});
      }
      chain.launch(build_.of(job.math), grid.tasks(length), {trees, level, level, grid});
    }
  }

  kernel_loader loader_;
  arithmetic_kernels<build_arguments> build_;
  arithmetic_kernels<query_arguments> query_;
  sized_kernel<offset_check> report_;
};

}  // namespace

template <>
loaded<segmented_reduce_job> load<segmented_reduce_job>(int device) {
  return std::make_unique<segmented_reduce_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
