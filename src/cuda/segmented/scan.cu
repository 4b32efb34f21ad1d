// One kernel turns the offsets into a bitmap of head flags. The other is the scan of whole lanes,
// with an operation that starts afresh at each head.

#include "core/jobs/segmented.hpp"
#include "core/layout/scratch_layout.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/runner.hpp"
#include "cuda/segmented/bad_offset.cuh"
#include "cuda/tile/launch.cuh"
#include "cuda/tile/scan_tile.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// A bit for each element of a thread's run.
using run_heads = std::uint64_t;
constexpr int run_bits = 64;
static_assert(2 * max_steps <= run_bits, "a run is shorter than twice the steps of a tile");

struct head_flags {
  offset_check check;
  run_heads* bitmap;  ///< With a word to spare.

  __device__ run_heads of_run(index_t begin) const {
    if (begin >= check.length) return 0;
    const run_heads* const words = bitmap + begin / run_bits;
    const auto shift = static_cast<int>(begin % run_bits);
    return words[0] >> shift | words[1] << (run_bits - 1 - shift) << 1;
  }
};

/// Checks the offsets, and sets the bit of each.
__global__ void __launch_bounds__(block_threads)
    mark_heads_kernel(const __grid_constant__ head_flags heads) {
  const segment_offsets& offsets = heads.check.offsets;
  const index_t length = heads.check.length;
#pragma unroll 1
  for (index_t first = index_t{blockIdx.x} * block_threads; first <= offsets.count;
       first += index_t{gridDim.x} * block_threads) {
    const index_t position = min(first + thread_index(), offsets.count);
    const index_range range = offsets.up_to(position);
    const bool fits = range.fits(length);
    if (!fits) heads.check.note_bad(position);
    const index_t word = fits ? range.end / 32 : -1;
    const bool is_new = fits && range.begin < range.end && range.end < length;
    std::uint32_t bits = is_new ? 1U << range.end % 32 : 0;
    // Offsets in one word are neighbours, and the last of them writes for all.
    unrolled<bits_for(warp_threads)>([&](int step) {
      const std::uint32_t earlier = from_earlier(bits, 1 << step);
      if (from_earlier(word, 1 << step) == word) bits |= earlier;
    });
    const bool goes_on = from_thread(word, index_in_warp() + 1) == word;
    if (bits != 0 && (!goes_on || index_in_warp() == warp_threads - 1)) {
      atomicOr(reinterpret_cast<std::uint32_t*>(heads.bitmap) + word, bits);
    }
  }
}

/// The result of some elements from their last head on, or of all if they have none.
template <class T>
struct flagged {
  T value;
  std::uint32_t has_head;
};

template <class Operation>
struct within_segments : not_commutative {
  using value_type = flagged<typename Operation::value_type>;

  const Operation& op;
  value_type identity{op.identity, 0};

  __device__ value_type operator()(const value_type& a, const value_type& b) const {
    return {b.has_head != 0 ? b.value : op(a.value, b.value), a.has_head | b.has_head};
  }
};

/// The result of a run's numbers from its last head on.
template <class Operation, class Slot, class T = Operation::value_type>
__device__ T fold_last_segment(const Operation& op, const Slot* run, int length, run_heads heads) {
  const int last_head = max(bit_width(heads) - 1, 0);
  return fold_run(op, run + last_head, length - last_head);
}

/// Replaces each number of a run by its result.
template <class Operation, class Slot, class T = Operation::value_type>
__device__ void scan_run(const Operation& op, Slot* run, int length, run_heads heads,
                         const scan_part<T>& part, bool exclusive) {
  using number = Operation::number_type;
  T start = part.start;
  T running = op.identity;
  run_heads later_heads = heads;
#pragma unroll unrolling < Operation>
  for (int i = 0; i < length; ++i, later_heads >>= 1) {
    if ((later_heads & 1) != 0) start = running = op.identity;
    const T next = op(running, op.enter(with_bits_of<number>(run[i])));
    const T own = exclusive ? running : next;
    run[i] = with_bits_of<Slot>(op.leave(heads == 0 ? result_in(op, part, own) : op(start, own)));
    running = next;
  }
}

struct segmented_scan_arguments : scan_arguments {
  head_flags heads;
};

template <int Size, bool Scaled>
__global__ void __launch_bounds__(tile_threads, blocks_at_once(scan_blocks, tile_threads))
    segmented_scan_kernel(const __grid_constant__ segmented_scan_arguments job) {
  using slot = slot_of<Size>;
  load_tile<slot>({job.plan, tiling::from}, job.from);
  prefetch_later_tile<Size>(job);
  const team_member member{job.teams};
  const run_heads from_run_on = job.heads.of_run(member.position());
  if (job.heads.check.report_bad()) return await_tile();

  scan_tile<Size, Scaled>(job, member, [&]<class Op>(const Op& op, slot* run, int length) {
    const run_heads heads = from_run_on & ((run_heads{1} << length) - 1);
    const auto total = fold_last_segment(op, run, length, heads);
    const team_results results = combine_along_lane(
        within_segments<Op>{{}, op}, {total, heads != 0 ? 1U : 0U}, member, job.teams, job.cells);
    scan_run(op, run, length, heads, {results.before.value, results.through.value, total},
             job.exclusive);
  });
}

auto* kernel_for(index_t size, bool scaled) {
  return with_slot_size(size, [&](auto slot) {
    return scaled ? segmented_scan_kernel<slot(), true> : segmented_scan_kernel<slot(), false>;
  });
}

/// The tiles, and where the parts of the scratch start. All of it starts as zeros. A flagged
/// value is at most twice the size of a plain one.
struct scan_plan {
  explicit scan_plan(const segmented_scan_job& job)
      : tiles(scan_job{job}),
        from_first_bad(scratch.add(1, sizeof(std::uint64_t))),
        bitmap(scratch.add(job.shape.length / run_bits + 2, sizeof(run_heads))),
        cells(scratch.add(cell_bytes(tiles, 2 * job.math.value_size()), 1)) {}

  lane_tiles tiles;
  scratch_layout scratch;
  index_t from_first_bad;
  index_t bitmap;
  index_t cells;
};

class segmented_scan_runner final : public runner<segmented_scan_job> {
 public:
  explicit segmented_scan_runner(const kernel_loader& loader)
      : loader_(loader),
        mark_heads_(loader.load(sized_kernel<head_flags>{mark_heads_kernel})),
        prefetch_distance_(prefetch_distance_on(loader.device)) {
    for (const int size : slot_sizes) {
      for (const bool scaled : {false, true}) load_tile_kernel(kernel_for(size, scaled));
    }
  }

  index_t scratch_bytes(const segmented_scan_job& job) const override {
    return scan_plan{job}.scratch.bytes();
  }

  void run(const segmented_scan_job& job, address scratch, const destination& on) const override {
    const scan_plan plan{job};
    std::byte* const memory = scratch.pointer();
    check(cudaMemsetAsync(memory, 0, plan.scratch.bytes(), on.stream), "starting a scan");
    const head_flags heads{{job.segments, job.shape.length,
                            reinterpret_cast<unsigned long long*>(memory + plan.from_first_bad),
                            on.faults_of(job.call)},
                           reinterpret_cast<run_heads*>(memory + plan.bitmap)};
    kernel_chain{loader_, on.stream}.launch(
        mark_heads_, divide_up(job.segments.count + 1, block_threads), heads);
    const segmented_scan_arguments arguments{{{job, plan.tiles},
                                              job.exclusive,
                                              reinterpret_cast<result_cell*>(memory + plan.cells),
                                              prefetch_distance_},
                                             heads};
    launch_tiles(kernel_for(size_of(job.math.accumulator), job.math.is_scaled()), arguments,
                 plan.tiles.shared_bytes(), on.stream);
  }

 private:
  kernel_loader loader_;
  sized_kernel<head_flags> mark_heads_;
  unsigned prefetch_distance_;
};

}  // namespace

template <>
loaded<segmented_scan_job> load<segmented_scan_job>(int device) {
  return std::make_unique<segmented_scan_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
