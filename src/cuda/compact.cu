// Each warp takes a chunk of the lane. The first kernel marks the picked positions in a bitmap and
// counts them. The second adds up the counts before its chunk, and reads only the elements that it
// moves. So no block waits for another.

#include "core/jobs/compact.hpp"
#include "core/layout/scratch_layout.hpp"
#include "cuda/block/thread.cuh"
#include "cuda/kernel_loader.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// A warp marks so many positions at a time: a word of the bitmap for each thread.
constexpr int group_length = warp_threads * warp_threads;
/// Each block adds up the counts of all earlier ones.
constexpr index_t most_blocks = 2048;
constexpr int batch = 8;

struct compact_arguments {
  compact_job job;
  index_t chunk_length;  ///< In whole groups.
  warp_mask* bitmap;
  std::uint32_t* warp_counts;
  std::uint64_t* block_counts;

  __device__ index_t chunk() const { return index_t{blockIdx.x} * block_warps + warp_index(); }

  /// Calls `f(first, word)` for each group of this warp's chunk.
  template <class Function>
  __device__ void for_each_group(Function f) const {
    const index_t end = min((chunk() + 1) * chunk_length, job.keys.length);
#pragma unroll 1
    for (index_t first = chunk() * chunk_length; first < end; first += group_length) {
      f(first, in_global_memory(bitmap)[first / warp_threads + index_in_warp()]);
    }
  }
};

/// For a whole group of aligned bytes with no gaps.
__device__ warp_mask mark_nonzero_bytes(const std::byte* group) {
  const auto* const own = reinterpret_cast<const uint4*>(group) + 2 * index_in_warp();
  const uint4 low = own[0];
  const uint4 high = own[1];
  warp_mask marks = 0;
#pragma unroll
  for (const std::uint32_t four : {high.w, high.z, high.y, high.x, low.w, low.z, low.y, low.x}) {
    const std::uint32_t top_bits = (((four & 0x7f7f7f7f) + 0x7f7f7f7f) | four) & 0x80808080;
    marks = marks << 4 | top_bits * 0x204081 >> 28;  // The product gathers the four bits.
  }
  return marks;
}

/// Marks the keys that differ from the one before, or else from 0. A key past the end repeats the
/// last.
template <class Key>
__device__ warp_mask mark_keys(const compact_job& job, index_t first) {
  const key_order<Key> order = job.parts.order.as<Key>();
  const bool compares_neighbours = job.picks == compact_job::rule::starts_run;
  const int own = index_in_warp();
  const auto last = static_cast<int>(min(job.keys.length - first, index_t{group_length})) - 1;
  warp_mask marks = 0;
#pragma unroll 1
  for (index_t part = 0; part < job.parts.count; ++part) {
    const strided_ptr<Key> keys{in_global_memory(&job.keys.at<Key>(first)) + part,
                                bytes{job.keys.stride}};
    code_for<Key> earlier = order.canonical(compares_neighbours && first > 0 ? keys[-1] : 0);
#pragma unroll 1
    for (int word = 0; word * warp_threads <= last; word += batch) {
      Key loaded[batch];
      unrolled<batch>([&](int i) { loaded[i] = keys[min((word + i) * warp_threads + own, last)]; });
      unrolled<batch>([&](int i) {
        const code_for<Key> code = order.canonical(loaded[i]);
        code_for<Key> other = earlier;
        if (compares_neighbours) {
          other = from_thread(own == warp_threads - 1 ? earlier : code, own + warp_threads - 1);
          earlier = code;
        }
        const warp_mask differing = warp_ballot(code != other);
        if (own == word + i) marks |= differing;
      });
    }
  }
  if (compares_neighbours && first == 0 && own == 0) marks |= 1;
  const int room = last + 1 - own * warp_threads;
  return room >= warp_threads ? marks : marks & ((1U << max(room, 0)) - 1);
}

__global__ void __launch_bounds__(block_threads, blocks_at_once(3, block_threads))
    mark_kernel(const __grid_constant__ compact_arguments given) {
  __shared__ unsigned long long block_count;
  if (thread_index() == 0) block_count = 0;
  __syncthreads();
  const compact_job& job = given.job;
  const bool is_mask = job.picks == compact_job::rule::nonzero && job.parts.size == 1 &&
                       job.keys.stride == 1 && job.keys.origin.bits() % sizeof(uint4) == 0;
  std::uint32_t count = 0;
  given.for_each_group([&](index_t first, warp_mask& word) {
    const warp_mask marks =
        is_mask && first + group_length <= job.keys.length
            ? mark_nonzero_bytes(in_global_memory(&job.keys.at<std::byte>(first)))
            : with_unsigned(job.parts.size,
                            [&]<class Key>(Key) { return mark_keys<Key>(job, first); });
    word = marks;
    count += count_ones(marks);
  });
  count = warp_sum(count);
  if (index_in_warp() == 0) {
    given.warp_counts[given.chunk()] = count;
    atomicAdd(&block_count, count);
  }
  __syncthreads();
  if (thread_index() == 0) given.block_counts[blockIdx.x] = block_count;
}

/// How many positions are picked before this warp's chunk.
__device__ index_t picked_before(const compact_arguments& given) {
  __shared__ std::uint64_t sums[block_warps];
  const auto sum_in_warp = [](std::uint64_t own) {
    return from_thread(warp_running_sum(own), warp_threads - 1);
  };
  std::uint64_t own = 0;
  for (unsigned block = thread_index(); block < blockIdx.x; block += block_threads) {
    own += given.block_counts[block];
  }
  own = sum_in_warp(own);
  if (index_in_warp() == 0) sums[warp_index()] = own;
  const int other = index_in_warp();
  own = other < warp_index() ? given.warp_counts[blockIdx.x * block_warps + other] : 0;
  __syncthreads();
  return static_cast<index_t>(sum_in_warp(own + (other < block_warps ? sums[other] : 0)));
}

/// `marks` is this thread's word of a group, and `before` counts the group's marks before that.
template <class Word>
__device__ void emit_group(const compact_job& job, index_t first, index_t picked, warp_mask marks,
                           std::uint32_t before) {
  const int own = index_in_warp();
  const auto room_in = [&](const single_lane& output) {
    return static_cast<int>(max(min(output.length - picked, index_t{group_length}), index_t{0}));
  };
  const int value_room = room_in(job.to);
  const int position_room = room_in(job.positions);
  const strided_ptr<Word> from{in_global_memory(&job.from.at<Word>(first)), bytes{job.from.stride}};
  const strided_ptr<Word> to{in_global_memory(&job.to.at<Word>(picked)), bytes{job.to.stride}};
  const warp_mask busy_words = job.ranks.present() ? whole_warp : warp_ballot(marks != 0);
#pragma unroll 1
  for (int word = 0; word < warp_threads; word += batch) {
    if ((busy_words >> word & ((1U << batch) - 1)) == 0) continue;
    const int offset = word * warp_threads + own;
    int places[batch];  // Beyond any room, if the position is not picked.
    Word values[batch];
    unrolled<batch>([&](int i) {
      const warp_mask bits = from_thread(marks, word + i);
      const int place = static_cast<int>(from_thread(before, word + i)) + count_before(bits);
      places[i] = (bits >> own & 1) != 0 ? place : place + group_length;
      if (places[i] < value_room) values[i] = from[offset + i * warp_threads];
    });
    if (position_room > 0) {
      unrolled<batch>([&](int i) {
        if (places[i] >= position_room) return;
        job.positions.put(picked + places[i], first + offset + i * warp_threads);
      });
    }
    if (job.ranks.present()) {
      unrolled<batch>([&](int i) {
        const index_t position = first + offset + i * warp_threads;
        const int rank = places[i] < group_length ? places[i] : places[i] - group_length - 1;
        if (position < job.ranks.length) job.ranks.put(position, picked + rank);
      });
    }
    unrolled<batch>([&](int i) {
      if (places[i] < value_room) to[places[i]] = values[i];
    });
  }
}

template <class Word>
__global__ void __launch_bounds__(block_threads,
                                  blocks_at_once(sizeof(Word) > 4 ? 2 : 3, block_threads))
    emit_kernel(const __grid_constant__ compact_arguments given) {
  follow_earlier_kernel();
  const compact_job& job = given.job;
  index_t picked = picked_before(given);
  given.for_each_group([&](index_t first, warp_mask marks) {
    const std::uint32_t own = count_ones(marks);
    const std::uint32_t through = warp_running_sum(own);
    emit_group<Word>(job, first, picked, marks, through - own);
    picked += from_thread(through, warp_threads - 1);
  });
  if (blockIdx.x == gridDim.x - 1 && thread_index() == block_threads - 1) {
    *reinterpret_cast<std::int64_t*>(job.count.pointer()) = picked;
    if (job.picks == compact_job::rule::starts_run && picked < job.positions.length) {
      job.positions.put(picked, job.keys.length);
    }
  }
}

/// How the lane is cut, and where the parts of the scratch start.
struct compact_plan {
  explicit compact_plan(index_t length) {
    const index_t groups = divide_up(length, group_length);
    const index_t groups_each = divide_up(groups, most_blocks * block_warps);
    chunk_length = groups_each * group_length;
    blocks = divide_up(groups, groups_each * block_warps);
    bitmap = scratch.add(groups * warp_threads, sizeof(warp_mask));
    warp_counts = scratch.add(blocks * block_warps, sizeof(std::uint32_t));
    block_counts = scratch.add(blocks, sizeof(std::uint64_t));
  }

  index_t chunk_length;
  index_t blocks;
  scratch_layout scratch;
  index_t bitmap;
  index_t warp_counts;
  index_t block_counts;
};

class compact_runner final : public runner<compact_job> {
 public:
  explicit compact_runner(const kernel_loader& loader)
      : loader_(loader), mark_(loader.load(kernel{mark_kernel})) {
    for (const int size : word_sizes) {
      emits_.push_back(loader.load(
          kernel{with_word(size, []<class Word>(Word) { return emit_kernel<Word>; }), 0, size}));
    }
  }

  index_t scratch_bytes(const compact_job& job) const override {
    return compact_plan{job.keys.length}.scratch.bytes();
  }

  void run(const compact_job& job, address scratch, const destination& on) const override {
    const compact_plan plan{job.keys.length};
    const compact_arguments arguments{
        job, plan.chunk_length, reinterpret_cast<warp_mask*>(scratch.pointer() + plan.bitmap),
        reinterpret_cast<std::uint32_t*>(scratch.pointer() + plan.warp_counts),
        reinterpret_cast<std::uint64_t*>(scratch.pointer() + plan.block_counts)};
    kernel_chain chain{loader_, on.stream};
    chain.launch_all(mark_, plan.blocks, arguments);
    chain.launch_all(smallest_for(emits_, job.to.element_size), plan.blocks, arguments);
  }

 private:
  using kernel = sized_kernel<compact_arguments>;

  kernel_loader loader_;
  kernel mark_;
  sized_kernels<compact_arguments> emits_;
};

}  // namespace

template <>
loaded<compact_job> load<compact_job>(int device) {
  return std::make_unique<compact_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
