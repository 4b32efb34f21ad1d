#include "core/jobs/scan.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/launch.cuh"
#include "cuda/tile/scan_tile.cuh"

namespace stridewise::detail::cuda {
namespace {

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

template <int Size, bool Scaled>
__global__ void __launch_bounds__(tile_threads, blocks_at_once(scan_blocks, tile_threads))
    scan_kernel(const __grid_constant__ scan_arguments job) {
  load_tile<slot_of<Size>>({job.plan, tiling::from}, job.from);
  prefetch_later_tile<Size>(job);
  const team_member member{job.teams};
  scan_tile<Size, Scaled>(job, member, [&](const auto& op, slot_of<Size>* run, int length) {
    const auto total = fold_run(op, run, length);
    const team_results results = combine_along_lane(op, total, member, job.teams, job.cells);
    scan_run(op, run, length, {results.before, results.through, total}, job.exclusive);
  });
}

auto* kernel_for(index_t size, bool scaled) {
  return with_slot_size(size, [&](auto slot) {
    return scaled ? scan_kernel<slot(), true> : scan_kernel<slot(), false>;
  });
}

class scan_runner final : public runner<scan_job> {
 public:
  explicit scan_runner(int device) : prefetch_distance_(prefetch_distance_on(device)) {
    for (const int size : slot_sizes) {
      for (const bool scaled : {false, true}) load_tile_kernel(kernel_for(size, scaled));
    }
  }

  index_t scratch_bytes(const scan_job& job) const override {
    return cell_bytes(lane_tiles{job}, job.math.value_size());
  }

  void run(const scan_job& job, address scratch, const destination& on) const override {
    const lane_tiles tiles{job};
    auto* const cells = reinterpret_cast<result_cell*>(scratch.pointer());
    if (const index_t bytes = cell_bytes(tiles, job.math.value_size()); bytes > 0) {
      check(cudaMemsetAsync(cells, 0, bytes, on.stream), "starting a scan");
    }
    scan_arguments arguments{{job, tiles}, job.exclusive, cells, prefetch_distance_};
    launch_tiles(kernel_for(size_of(job.math.accumulator), job.math.is_scaled()), arguments,
                 tiles.shared_bytes(), on.stream);
  }

 private:
  unsigned prefetch_distance_;
};

}  // namespace

template <>
loaded<scan_job> load<scan_job>(int device) {
  return std::make_unique<scan_runner>(device);
}

}  // namespace stridewise::detail::cuda
