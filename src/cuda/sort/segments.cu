// The two kernels that read the offsets, with a thread for each.

#include "cuda/sort/segments.hpp"

#include "cuda/raise.cuh"
#include "cuda/runtime.hpp"
#include "cuda/sort/block.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

constexpr int segment_threads = 256;
/// Blocks loop, so that a launch costs little when there is little to do.
constexpr int most_blocks_per_processor = 32;

/// The range up to an offset, or an empty one past the last.
__device__ index_range read_stretch(const segment_offsets& offsets, index_t position) {
  return position <= offsets.count ? offsets.up_to(position) : index_range{0, 0};
}

template <class Entry>
__device__ void put(const bounded_list<Entry>& list, std::uint64_t index, const Entry& entry) {
  if (index < static_cast<std::uint64_t>(list.capacity)) list.entries[index] = entry;
}

__device__ void list_long_segment(const segment_state& state, index_t begin, index_t size) {
  round_counters& counters = state.counters->rounds[0];
  if (size <= state.bucket_capacity) {
    return put(state.buckets, atomicAdd(&counters.buckets, 1), {0, begin, static_cast<int>(size)});
  }
  const auto tiles = static_cast<std::uint32_t>(divide_up(size, state.tile_size));
  const auto before = atomicAdd(&counters.segments_and_tiles, 1ULL << 32 | tiles);
  put(state.long_segments, before >> 32,
      {0, begin, size, static_cast<std::uint32_t>(before), false, {}});
}

/// The block takes its room in each list with one atomic.
__device__ void list_short_segments(const segment_state& state, index_t begin, int size) {
  __shared__ std::uint32_t counts[length_classes];
  __shared__ unsigned long long firsts[length_classes];
  const int own = thread_index();
  if (own < length_classes) counts[own] = 0;
  __syncthreads();
  const int kind = max(32 - __clz(size - 1) - thread_bits, 0);
  const std::uint32_t rank = size > 0 ? atomicAdd(&counts[kind], 1) : 0;
  __syncthreads();
  if (own < length_classes && counts[own] > 0) {
    firsts[own] = atomicAdd(&state.counters->listed[own], counts[own]);
  }
  __syncthreads();
  if (size == 0) return;
  put(state.short_lists[kind], firsts[kind] + rank,
      {static_cast<std::uint64_t>(size), static_cast<std::uint64_t>(begin)});
}

__global__ void __launch_bounds__(segment_threads)
    list_kernel(const __grid_constant__ segment_state state) {
  const index_t count = state.offsets.count + 1;
  const index_t step = index_t{gridDim.x} * segment_threads;
  for (index_t first = index_t{blockIdx.x} * segment_threads; first < count; first += step) {
    const index_t position = first + threadIdx.x;
    const index_range own = read_stretch(state.offsets, position);
    const bool fits = own.fits(state.length);
    if (!fits) atomicMax(&state.counters->from_bad_offset, count - position);
    const index_t size = fits && position > 0 ? own.end - own.begin : 0;
    if (size > state.longest_short_segment) list_long_segment(state, own.begin, size);
    const bool is_short = longest_tiny_segment < size && size <= state.longest_short_segment;
    if (__syncthreads_or(is_short) != 0) {
      list_short_segments(state, own.begin, is_short ? static_cast<int>(size) : 0);
    }
  }
}

/// One thread's sort of up to `Most` records.
template <class Key, int Most>
class tiny_sort {
 public:
  __device__ tiny_sort(const segment_state& state, index_t begin, int size)
      : state_(state), begin_(begin), size_(size) {}

  __device__ void run() {
    const network_job& job = state_.job;
    const auto& [keys_in, keys_out, payload] = state_.columns;
    Key keys[Most];
    load(keys_in, 0, keys);
    find_ranks(keys);
    if (job.writes_keys) store(keys, keys_out, 0);
    for (int word = 0; word < job.payload_words; ++word) {
      with_unsigned(job.word_size, [&]<class Word>(Word) {
        Word words[Most];
        unrolled<Most>([&](int i) { words[i] = static_cast<Word>(begin_ + i); });
        if (!job.numbers) load(payload, word, words);
        store(words, payload, word);
      });
    }
  }

 private:
  template <class Word>
  __device__ strided_ptr<Word> own(strided_ptr<std::byte> column, int word) const {
    return {reinterpret_cast<Word*>((column + begin_).get()) + word,
            bytes{opaque(column.byte_stride())}};
  }

  template <class Word>
  __device__ void load(strided_ptr<std::byte> column, int word, Word (&words)[Most]) const {
    auto from = own<Word>(column, word);
    unrolled<Most>([&](int i) {
      words[i] = i < size_ ? *from : 0;
      ++from;
    });
  }

  template <class Word>
  __device__ void store(const Word (&words)[Most], strided_ptr<std::byte> column, int word) const {
    const auto to = own<Word>(column, word);
    unrolled<Most>([&](int i) {
      if (i < size_) to[ranks_ >> 4 * i & 15] = words[i];
    });
  }

  __device__ void find_ranks(const Key (&keys)[Most]) {
    using code = code_for<Key>;
    const auto order = state_.job.order.template as<code>();
    code codes[Most];
    unrolled<Most>([&](int i) {
      const code whole = order.canonical(code{keys[i]} << 8 * (sizeof(code) - sizeof(Key)));
      codes[i] = i < size_ ? whole : ~code{0};
      unrolled<Most>([&](int earlier) {
        if (earlier < i) ranks_ += 1U << 4 * (codes[earlier] > codes[i] ? earlier : i);
      });
    });
  }

  const segment_state& state_;
  index_t begin_;
  int size_;
  std::uint32_t ranks_ = 0;  ///< Four bits for each record.
};

/// A thread waits first for its offsets and then for its keys, so many must run at once.
template <class Key>
__global__ void __launch_bounds__(segment_threads,
                                  blocks_at_once(sizeof(Key) == 8 ? 4 : 6, segment_threads))
    tiny_kernel(const __grid_constant__ segment_state state) {
  const segment_offsets& offsets = state.offsets;
  const index_t first = index_t{blockIdx.x} * segment_threads + threadIdx.x;
  const index_t step = index_t{gridDim.x} * segment_threads;
  segment_counters& counters = *state.counters;
  const auto from_bad_offset = static_cast<index_t>(counters.from_bad_offset);

  const index_range inside =
      from_bad_offset > 0 ? index_range{0, 0} : index_range{offsets[0], offsets[offsets.count]};
  const index_t skipped = inside.end - inside.begin;
  for (index_t i = first; i < state.length - skipped; i += step) {
    tiny_sort<Key, 1>{state, i < inside.begin ? i : i + skipped, 1}.run();
  }
  if (from_bad_offset > 0) {
    if (first > 0) return;
    for (unsigned long long& listed : counters.listed) listed = 0;
    counters.rounds[0] = {};
    return raise(state.faults, offsets.fault_at(offsets.count + 1 - from_bad_offset, state.length));
  }

  for (index_t position = first; position - index_in_warp() < offsets.count; position += step) {
    const index_range own = read_stretch(offsets, position + 1);
    const int size =
        own.end - own.begin > longest_tiny_segment ? 0 : static_cast<int>(own.end - own.begin);
    if (__any_sync(whole_warp, size > longest_tiny_segment / 2) != 0) {
      tiny_sort<Key, longest_tiny_segment>{state, own.begin, size}.run();
    } else if (size > 0) {
      tiny_sort<Key, longest_tiny_segment / 2>{state, own.begin, size}.run();
    }
  }
}

auto* tiny_kernel_for(int key_size) {
  return with_unsigned(key_size, []<class Key>(Key) { return tiny_kernel<Key>; });
}

index_t blocks_for(index_t threads, int processors) {
  return std::min(divide_up(threads, segment_threads),
                  index_t{processors} * most_blocks_per_processor);
}

}  // namespace

void load_segment_kernels() {
  load_kernel(list_kernel, 0);
  for (const int key_size : {1, 2, 4, 8}) load_kernel(tiny_kernel_for(key_size), 0);
}

void list_segments(const segment_state& state, int processors, cudaStream_t stream) {
  check(cudaMemsetAsync(state.counters, 0, sizeof(segment_counters), stream), "starting a sort");
  launch_kernel(list_kernel, blocks_for(state.offsets.count + 1, processors), segment_threads, 0,
                stream, state);
}

void sort_tiny_segments(const segment_state& state, int processors, cudaStream_t stream) {
  const index_t threads = std::max(state.offsets.count + 1, state.length / network_items);
  launch_kernel(tiny_kernel_for(state.job.key_size), blocks_for(threads, processors),
                segment_threads, 0, stream, state);
}

}  // namespace stridewise::detail::cuda
