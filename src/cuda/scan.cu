#include "core/jobs/scan.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/launch.cuh"
#include "cuda/tile/tree_look_back.cuh"

namespace stridewise::detail::cuda {
namespace {

struct scan_arguments : lane_arguments {
  bool exclusive;
  result_cell* cells;
  unsigned prefetch_distance;
};

/// Replaces each number of a run by its result. The run's start joins each one separately, since a
/// running value that began with it would round at its size every time.
template <class Operation, class Slot, class T = Operation::value_type>
__device__ void scan_run(const Operation& op, Slot* run, int length, const scan_part<T>& part,
                         bool exclusive) {
  using number = Operation::number_type;
  T running = op.identity;
#pragma unroll unrolling < Operation>
  for (int i = 0; i < length; ++i) {
    const T next = op(running, op.enter(with_bits_of<number>(run[i])));
    run[i] = with_bits_of<Slot>(op.leave(result_in(op, part, exclusive ? running : next)));
    running = next;
  }
}

/// Blocks that wait for one another tend to load, and to pause, all at once. Fetching a later tile
/// into the L2 cache keeps memory busy meanwhile. A warp's threads take a step, and so a line,
/// each.
template <int Size>
__device__ void prefetch_later_tile(const scan_arguments& job) {
  const unsigned block = blockIdx.x + job.prefetch_distance;
  if (block >= gridDim.x) return;
  const tile_cursor later{job.plan, tiling::from, block};
  const int step = static_cast<int>(threadIdx.x % (max_tile_bytes / tile_threads / Size));
  if (later.lands_inside(step)) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(later.element<std::byte>(step)));
  }
}

/// While a block waits for earlier ones, others must keep memory busy. So the scaled products,
/// whose values take many more registers, have kernels of their own.
template <int Size, bool Scaled>
__global__ void __launch_bounds__(tile_threads, blocks_at_once(scan_blocks, tile_threads))
    scan_kernel(const __grid_constant__ scan_arguments job) {
  using slot = slot_of<Size>;
  load_tile<slot>({job.plan, tiling::from}, job.from);
  prefetch_later_tile<Size>(job);
  const team_member member{job.teams};
  const tile_cursor to{job.plan, tiling::to};
  await_tile();

  with_operation<Size>(job.math, [&]<class Operation>(const Operation& op) {
    if constexpr (is_scaled<Operation> == Scaled) {
      member.for_each_run<slot>([&](slot* run, int length) {
        const auto total = fold_run(op, run, length);
        team_results results = member.combine(op, total);
        if (job.teams.last_chunk > 0) {
          chunk_tree<Operation>{op, member, job.teams, job.cells}.look_back(results);
        }
        scan_run(op, run, length, {results.before, results.through, total}, job.exclusive);
      });
    }
  });
  __syncthreads();
  store_tile<slot>(to, job.to);
}

auto* kernel_for(index_t size, bool scaled) {
  return with_slot_size(size, [&](auto slot) {
    return scaled ? scan_kernel<slot(), true> : scan_kernel<slot(), false>;
  });
}

index_t cell_bytes(const scan_job& job, const lane_tiles& tiles) {
  if (tiles.chunks() == 1) return 0;
  return (tiles.blocks() << tiles.teams().team_bits) * 2 * job.math.value_size();
}

class scan_runner final : public runner<scan_job> {
 public:
  explicit scan_runner(int device)
      : prefetch_distance_(attribute(cudaDevAttrL2CacheSize, device) / prefetch_divisor /
                           max_tile_bytes) {
    for (const int size : slot_sizes) {
      for (const bool scaled : {false, true}) load_tile_kernel(kernel_for(size, scaled));
    }
  }

  index_t scratch_bytes(const scan_job& job) const override {
    return cell_bytes(job, lane_tiles{job});
  }

  void run(const scan_job& job, address scratch, const destination& on) const override {
    const lane_tiles tiles{job};
    auto* const cells = reinterpret_cast<result_cell*>(scratch.pointer());
    if (const index_t bytes = cell_bytes(job, tiles); bytes > 0) {
      check(cudaMemsetAsync(cells, 0, bytes, on.stream), "starting a scan");
    }
    scan_arguments arguments{{job, tiles}, job.exclusive, cells, prefetch_distance_};
    launch_tiles(kernel_for(size_of(job.math.accumulator), job.math.is_scaled()), arguments,
                 tiles.shared_bytes(), on.stream);
  }

 private:
  unsigned prefetch_distance_;  ///< In tiles.
};

}  // namespace

template <>
loaded<scan_job> load<scan_job>(int device) {
  return std::make_unique<scan_runner>(device);
}

}  // namespace stridewise::detail::cuda
