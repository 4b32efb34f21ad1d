// Sorts each tiny segment in one thread, and delivers what lies outside all segments.

#include "cuda/sort/segments/state.hpp"

#include "cuda/block/thread.cuh"
#include "cuda/raise.cuh"
#include "cuda/runtime.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// One thread's sort of up to `Most` records.
template <class Key, int Most>
class tiny_sort {
 public:
  __device__ tiny_sort(const segment_state& state, index_t begin, int size)
      : state_(state), begin_(begin), size_(size) {}

  __device__ void run() {
    const network_job& job = state_.job;
    const auto keys_in = state_.input.keys_at(state_.input.first);
    const auto keys_out = state_.output.keys_at(state_.output.first);
    const auto payload = state_.output.payload_at(state_.output.first);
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
    for (round_counters& round : counters.rounds) round = {};
    return raise(state.faults, offsets.fault_at(offsets.count + 1 - from_bad_offset, state.length));
  }

  for (index_t position = first; position - index_in_warp() < offsets.count; position += step) {
    const index_range own = range_up_to(offsets, position + 1);
    const int size =
        own.end - own.begin > longest_tiny_segment ? 0 : static_cast<int>(own.end - own.begin);
    if (warp_any(size > longest_tiny_segment / 2)) {
      tiny_sort<Key, longest_tiny_segment>{state, own.begin, size}.run();
    } else if (size > 0) {
      tiny_sort<Key, longest_tiny_segment / 2>{state, own.begin, size}.run();
    }
  }
}

auto* tiny_kernel_for(int key_size) {
  return with_unsigned(key_size, []<class Key>(Key) { return tiny_kernel<Key>; });
}

}  // namespace

void load_tiny_segment_kernels() {
  for (const int key_size : {1, 2, 4, 8}) load_kernel(tiny_kernel_for(key_size), 0);
}

void sort_tiny_segments(const segment_state& state, int processors, cudaStream_t stream) {
  const index_t threads = std::max(state.offsets.count + 1, state.length / network_items);
  launch_kernel(tiny_kernel_for(state.job.key_size), segment_blocks_for(threads, processors),
                segment_threads, 0, stream, state);
}

}  // namespace stridewise::detail::cuda
