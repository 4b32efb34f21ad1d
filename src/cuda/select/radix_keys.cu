// Selects keys from lanes of any length: a radix select finds the range of codes that holds the
// kth, and a last read takes all keys before that range and the first few in it.

#include "core/layout/scratch_layout.hpp"
#include "cuda/block/prefix_sum.cuh"
#include "cuda/select/methods.hpp"
#include "cuda/select/radix_select.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

struct radix_arguments : select_arguments {
  radix_plan plan;
  int pass = 0;  ///< After a shared lane's last come one launch to count and one to write.
};

struct kth_goal {
  static constexpr bool interpolates = false;

  template <class Code>
  __device__ void aim(target<Code>& wanted, int /*number*/, index_t /*nans*/) const {
    wanted.rank = job.k - 1;
  }

  /// The codes within the range do not matter if all of them are written.
  template <class Code>
  __device__ bool is_met(const target<Code>& wanted) const {
    return wanted.count == (job.written == selection::last ? 1 : wanted.rank + 1);
  }

  const select_arguments& job;
};

/// Counts of keys, by how they stand to the target's range.
template <class Count>
struct tally {
  Count before = 0;
  Count inside = 0;
};

/// Writes the keys that are selected from a chunk, in the order of the input. It lies in shared
/// memory.
template <class Code>
class compaction {
 public:
  struct context {
    const radix_arguments& job;
    const chunk<Code>& own;
    Code low;
    Code high;
    index_t wanted_inside;

    __device__ bool is_before(Code code) const { return code < low; }
    __device__ bool is_inside(Code code) const { return code - low <= high - low; }

    /// How many results come from keys with these counts.
    __device__ index_t results_of(tally<index_t> keys) const {
      if (job.written == selection::last) return keys.inside >= wanted_inside ? 1 : 0;
      return min(keys.before + min(keys.inside, wanted_inside), job.k);
    }
  };

  __device__ void count_chunk(const context& work) {
    tally<std::uint32_t> own;
    for (int begin = 0; begin < work.own.size; begin += tile::length) {
      tile codes{begin, work.own.size};
      work.own.load(codes);
      count(work, codes, own);
    }
    chunk_state& state = work.job.plan.chunk_states[blockIdx.x];
    own = {warp_sum(own.before), warp_sum(own.inside)};
    if (index_in_warp() != 0) return;
    atomicAdd(&state.before_range, own.before);
    atomicAdd(&state.in_range, own.inside);
  }

  /// After `count_chunk` in every block.
  __device__ void write_shared_chunk(const context& work) {
    const radix_plan& plan = work.job.plan;
    const auto tally_of = [&](unsigned index) {
      const chunk_state& state =
          plan.chunk_states[index * (gridDim.x / plan.chunks) + work.own.lane_index];
      return tally<index_t>{state.before_range, state.in_range};
    };
    tally<index_t> earlier;
#pragma unroll 4
    for (unsigned index = index_in_warp(); index < work.own.index; index += warp_threads) {
      earlier.before += tally_of(index).before;
      earlier.inside += tally_of(index).inside;
    }
    for (index_t* count : {&earlier.before, &earlier.inside}) {
      *count = from_thread(warp_running_sum(static_cast<std::uint64_t>(*count)), warp_threads - 1);
    }
    const tally<index_t> own = tally_of(work.own.index);
    write_chunk(work, earlier,
                work.results_of({earlier.before + own.before, earlier.inside + own.inside}));
  }

  /// `earlier` counts the keys before the chunk. It stops once there are `end` results.
  __device__ void write_chunk(const context& work, tally<index_t> earlier, index_t end) {
    const bool ranks = work.job.written == selection::by_key;
    for (int begin = 0; begin < work.own.size && work.results_of(earlier) < end;
         begin += tile::length) {
      const index_t first = ranks ? 0 : work.results_of(earlier);
      list_winners(work, begin, first, earlier);
      if (ranks) continue;
      const auto count = static_cast<int>(work.results_of(earlier) - first);
      for (int i = thread_index(); i < count; i += select_threads) {
        work.own.lane.write(work.job, first + i, work.own.begin + winners_[i]);
      }
    }
    if (ranks) rank_and_write(work, static_cast<int>(work.results_of(earlier)));
  }

 private:
  using tile = code_tile<Code>;

  __device__ static void count(const context& work, const tile& codes, tally<std::uint32_t>& own) {
    codes.for_each([&](Code code, int) {
      if (work.is_before(code)) ++own.before;
      if (work.is_inside(code)) ++own.inside;
    });
  }

  /// Lists the numbers of a tile's results, from result `first` on, and adds the tile to `earlier`.
  /// Ends with a barrier.
  __device__ void list_winners(const context& work, int begin, index_t first,
                               tally<index_t>& earlier) {
    tile codes{begin, work.own.size};
    work.own.load(codes);
    tally<std::uint32_t> own;
    count(work, codes, own);
    // Both counts of a tile fit one word.
    const std::uint32_t of_warp = warp_sum(own.before << 16 | own.inside);
    sum_.publish(of_warp);
    __syncthreads();
    const auto [of_earlier_warps, of_tile] = sum_.collect(0);

    const auto cut = [](index_t count) {
      return static_cast<int>(max(min(count, index_t{1} << 20), index_t{0}));
    };
    const bool takes_all = work.job.written != selection::last;
    const int room = cut(work.wanted_inside - earlier.inside);
    const int listed = takes_all ? cut(work.results_of(earlier) - first) : 0;
    tally<int> passed{static_cast<int>(of_earlier_warps >> 16),
                      static_cast<int>(of_earlier_warps & 0xffff)};
    unrolled<tile::items>([&](int j) {
      const bool is_before = j < codes.count && work.is_before(codes.codes[j]);
      const bool is_inside = j < codes.count && work.is_inside(codes.codes[j]);
      if (!warp_any(is_inside || (is_before && takes_all))) return;
      const warp_mask before = warp_ballot(is_before);
      const warp_mask inside = warp_ballot(is_inside);
      const int rank = passed.inside + count_before(inside);
      const int place =
          takes_all ? listed + passed.before + count_before(before) + min(rank, room) : 0;
      if (takes_all ? is_before || (is_inside && rank < room) : is_inside && rank + 1 == room) {
        winners_[min(place, most_winners - 1)] = codes.first + j * warp_threads;
      }
      passed = {passed.before + count_ones(before), passed.inside + count_ones(inside)};
    });
    earlier.before += of_tile >> 16;
    earlier.inside += of_tile & 0xffff;
    __syncthreads();
  }

  /// An enumeration sort of the winners.
  __device__ void rank_and_write(const context& work, int count) {
    const int own = thread_index();
    const Code code = own < count ? work.own.lane.code_of(winners_[own]) : 0;
    codes_[own] = code;
    __syncthreads();
    if (own >= count) return;
    int place = 0;
#pragma unroll 8
    for (int other = 0; other < count; ++other) {
      if (other < own ? codes_[other] <= code : codes_[other] < code) ++place;
    }
    work.own.lane.write(work.job, place, winners_[own]);
  }

  static constexpr int most_winners = tile::length;

  int winners_[most_winners];
  Code codes_[most_ranked];
  prefix_sum<select_warps> sum_;
};

template <class Code, bool Shared>
__global__ void __launch_bounds__(select_threads, select_blocks)
    radix_keys_kernel(const __grid_constant__ radix_arguments job) {
  __shared__ union {
    radix_select<Code, kth_goal, Shared> search;
    compaction<Code> writing;
  } shared;
  const chunk<Code> own{job.from, job.plan};
  take_over();

  target<Code> kth{};
  if (!Shared || job.pass < job.plan.most_passes) {
    shared.search.run({job.from, job.plan, own, kth_goal{job}}, job.pass);
    if (Shared) return;
    kth = shared.search.targets[0];
    __syncthreads();
  } else {
    kth = reinterpret_cast<shared_lane<Code>*>(job.plan.shared_lanes)[own.lane_index].targets[0];
  }

  const typename compaction<Code>::context work{job, own, kth.low, kth.high, kth.rank + 1};
  if constexpr (!Shared) {
    shared.writing.write_chunk(work, {}, job.written == selection::last ? 1 : job.k);
  } else if (job.pass == job.plan.most_passes) {
    shared.writing.count_chunk(work);
  } else {
    shared.writing.write_shared_chunk(work);
  }
}

auto* kernel_for(index_t key_size, bool shared) {
  if (key_size == 8) {
    return shared ? radix_keys_kernel<std::uint64_t, true>
                  : radix_keys_kernel<std::uint64_t, false>;
  }
  return shared ? radix_keys_kernel<std::uint32_t, true> : radix_keys_kernel<std::uint32_t, false>;
}

class radix_keys final : public runner<select_job> {
 public:
  explicit radix_keys(const kernel_loader& loader) : loader_(loader) {
    for (const index_t key_size : {4, 8}) {
      for (const bool shared : {false, true}) load_kernel(kernel_for(key_size, shared), 0);
    }
  }

  index_t scratch_bytes(const select_job& job) const override {
    return arguments_for(job, unplaced_scratch()).plan.scratch_bytes;
  }

  void run(const select_job& job, address scratch, const destination& on) const override {
    radix_arguments arguments = arguments_for(job, scratch);
    const radix_plan& plan = arguments.plan;
    const bool shared = plan.chunks > 1;
    plan.prepare(on.stream);
    for (; arguments.pass < (shared ? plan.most_passes + 2 : 1); ++arguments.pass) {
      launch_kernel(kernel_for(job.key_size, shared), plan.blocks, select_threads, 0, on.stream,
                    arguments, loader_.starts_early && (!shared || arguments.pass > 0));
    }
  }

 private:
  radix_arguments arguments_for(const select_job& job, address scratch) const {
    const select_arguments common{job};
    return {common, radix_plan{common.from,
                               {.targets = 1,
                                .may_share = job.written != selection::by_key,
                                .may_list = job.shape.length > longest_unlisted_lane},
                               loader_,
                               scratch}};
  }

  kernel_loader loader_;
};

}  // namespace

loaded<select_job> load_radix_select(const kernel_loader& loader) {
  return std::make_unique<radix_keys>(loader);
}

}  // namespace stridewise::detail::cuda
