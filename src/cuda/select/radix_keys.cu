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
  int pass = 0;

  /// A shared lane's passes are followed by a launch that counts and one that writes.
  static constexpr int closing_launches = 2;
  __device__ bool searches() const { return pass < plan.most_passes; }
  __device__ bool counts() const { return pass == plan.most_passes; }
};

struct kth_goal {
  static constexpr bool interpolates = false;
  static constexpr bool is_prunable = true;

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
template <class Form, class Code = Form::code>
class compaction {
 public:
  struct context {
    const radix_arguments& job;
    const chunk<Form, true>& own;
    Code low;
    Code high;
    index_t wanted_inside;

    /// Each of a warp's first threads gets a bit for each key of one row.
    __device__ tally<warp_mask> classify(const code_tile<Form>& codes) const {
      tally<warp_mask> row;
      unrolled<Form::items>([&](int j) {
        const tally<warp_mask> masks{warp_ballot(codes.codes[j] < low),
                                     warp_ballot(codes.codes[j] - low <= high - low)};
        if (j == index_in_warp()) row = masks;
      });
      const int room = own.size - codes.start_of_own_row();
      const warp_mask real = room >= warp_threads ? whole_warp : (1U << max(room, 0)) - 1;
      return {row.before & real, row.inside & real};
    }

    /// How many results come from keys with these counts.
    __device__ index_t results_of(tally<index_t> keys) const {
      if (job.written == selection::last) return keys.inside >= wanted_inside ? 1 : 0;
      return min(keys.before + min(keys.inside, wanted_inside), job.k);
    }
  };

  __device__ void count_chunk(const context& work) {
    chunk_state& state = work.job.plan.chunk_states[blockIdx.x];
    const bool is_before = state.highest < work.low;
    if (is_before || (work.low <= state.lowest && state.highest <= work.high)) {
      if (thread_index() == 0) (is_before ? state.before_range : state.in_range) = work.own.size;
      return;
    }
    if (state.lowest > work.high) return;

    tally<std::uint32_t> own;
    for (int begin = 0; begin < work.own.size; begin += tile::length) {
      tile codes{begin, work.own.size};
      work.own.load_again(codes);
      const auto [before, inside] = work.classify(codes);
      own = {own.before + count_ones(before), own.inside + count_ones(inside)};
    }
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
      const std::uint64_t through = warp_running_sum(static_cast<std::uint64_t>(*count));
      *count = static_cast<index_t>(from_thread(through, warp_threads - 1));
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
      write_winners(work, first, static_cast<int>(work.results_of(earlier) - first));
    }
    if (ranks) rank_and_write(work, static_cast<int>(work.results_of(earlier)));
  }

 private:
  using tile = code_tile<Form>;

  /// The first `count` bits that are set.
  __device__ static warp_mask lowest_bits(warp_mask bits, int count) {
    if (count >= count_ones(bits)) return bits;
    warp_mask rest = bits;
    for (int i = 0; i < count; ++i) rest &= rest - 1;
    return bits ^ rest;
  }

  /// Lists the numbers of a tile's results, from result `first` on, and adds the tile to `earlier`.
  /// Ends with a barrier.
  __device__ void list_winners(const context& work, int begin, index_t first,
                               tally<index_t>& earlier) {
    tile codes{begin, work.own.size};
    work.own.load_again(codes);
    const tally<warp_mask> row = work.classify(codes);
    // Both counts of a tile fit one word.
    const auto [of_earlier_rows, of_tile] =
        sum_(count_ones(row.before) << 16 | count_ones(row.inside));

    const bool takes_all = work.job.written != selection::last;
    const tally<index_t> passed{earlier.before + (of_earlier_rows >> 16),
                                earlier.inside + (of_earlier_rows & 0xffff)};
    const auto room = static_cast<int>(
        min(max(work.wanted_inside - passed.inside, index_t{0}), index_t{warp_threads + 1}));
    warp_mask taken = lowest_bits(row.inside, room);
    taken = takes_all ? taken | row.before : taken ^ lowest_bits(row.inside, max(room - 1, 0));
    auto place = static_cast<int>(work.results_of(passed) - first);
    for (; taken != 0 && place < most_winners; taken &= taken - 1) {
      winners_[place++] = codes.start_of_own_row() + trailing_zeros(taken);
    }
    earlier.before += of_tile >> 16;
    earlier.inside += of_tile & 0xffff;
    __syncthreads();
  }

  __device__ void write_winners(const context& work, index_t first, int count) const {
    constexpr int batch = Form::threads == select_threads ? 4 : 2;
    for (int own = thread_index(); own < count; own += batch * Form::threads) {
      index_t numbers[batch];
      unrolled<batch>([&](int j) {
        numbers[j] = work.own.begin + winners_[min(own + j * Form::threads, count - 1)];
      });
      work.own.lane.write_batch(work.job, first + own, Form::threads,
                                (count - 1 - own) / Form::threads + 1, numbers);
    }
  }

  /// An enumeration sort of the winners.
  __device__ void rank_and_write(const context& work, int count) {
    const int own = thread_index();
    const Code code = own < count ? work.own.lane.code_of(winners_[own]) : 0;
    if (own < count) codes_[own] = code;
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
  prefix_sum<Form::warps> sum_;
};

template <class Form, class Code = Form::code>
__global__ void __launch_bounds__(Form::threads, Form::blocks)
    radix_keys_kernel(const __grid_constant__ radix_arguments job) {
  __shared__ union {
    radix_select<Form, kth_goal> search;
    compaction<Form> writing;
  } shared;
  const chunk<Form, true> own{job.from, job.plan};
  take_over();

  target<Code> kth{};
  if (!Form::is_shared || job.searches()) {
    shared.search.run({job.from, job.plan, own, kth_goal{job}}, job.pass);
    if (Form::is_shared) return;
    kth = shared.search.targets[0];
    __syncthreads();
  } else {
    kth = reinterpret_cast<shared_lane<Code>*>(job.plan.shared_lanes)[own.lane_index].targets[0];
  }

  const typename compaction<Form>::context work{job, own, kth.low, kth.high, kth.rank + 1};
  if constexpr (!Form::is_shared) {
    shared.writing.write_chunk(work, {}, job.written == selection::last ? 1 : job.k);
  } else if (job.counts()) {
    shared.writing.count_chunk(work);
  } else {
    shared.writing.write_shared_chunk(work);
  }
}

class radix_keys final : public runner<select_job> {
 public:
  explicit radix_keys(const kernel_loader& loader)
      : loader_(loader),
        kernels_(loader, []<class Form>(Form) { return radix_keys_kernel<Form>; }) {}

  index_t scratch_bytes(const select_job& job) const override {
    return arguments_for(job, unplaced_scratch()).plan.scratch_bytes;
  }

  void run(const select_job& job, address scratch, const destination& on) const override {
    kernels_.launch(arguments_for(job, scratch), radix_arguments::closing_launches, on.stream);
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
  radix_kernels<radix_arguments> kernels_;
};

}  // namespace

loaded<select_job> load_radix_select(const kernel_loader& loader) {
  return std::make_unique<radix_keys>(loader);
}

}  // namespace stridewise::detail::cuda
