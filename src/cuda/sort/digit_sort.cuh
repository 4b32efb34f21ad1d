#pragma once

#include "cuda/sort/digit_histogram.cuh"
#include "cuda/sort/digit_pass.cuh"
#include "cuda/sort/striped_items.cuh"

#include <cooperative_groups.h>

#include <cstdint>

namespace stridewise::detail::cuda {

/// Each step is a class whose members are its shared memory.
template <class Tuning>
union digit_steps {
  histogram_step<Tuning> histogram;
  digit_passes<Tuning> passes;
};

/// The grid copies one word of each element, unless it is there.
template <class Word>
__device__ void copy_column(std::uint32_t size, const lane_column& from, const lane_column& to,
                            int word, bool reversed) {
  if (!to.present() || to.first == from.first) return;
  constexpr int items = 8;
  const std::uint32_t tile_size = blockDim.x * items;
  for (std::uint32_t begin = blockIdx.x * tile_size; begin < size; begin += gridDim.x * tile_size) {
    const striped_items<items> striped{static_cast<int>(min(size - begin, tile_size))};
    Word words[items];
    load_or_number(from, begin, word, striped, words);
    const strided_ptr<Word> first = to.walk<Word>(word) + (reversed ? size - 1 - begin : begin);
    striped.store(words, strided_ptr<Word>{first.get(), bytes{reversed ? -to.stride : to.stride}});
  }
}

template <class Key>
__device__ void copy_records(const lane_job& job, const lane_records& from, const lane_records& to,
                             bool reversed) {
  copy_column<Key>(job.size, from.keys, to.keys, 0, reversed);
  for_each_word(job.payload, [&]<class Word>(Word, int word) {
    copy_column<Word>(job.size, from.payload, to.payload, word, reversed);
  });
}

/// A bit for each digit in which not all keys agree.
template <int Digits>
__device__ unsigned varying_digits(const key_histogram& histogram, std::uint32_t size) {
  std::uint32_t counts[Digits];
  unrolled<Digits>(
      [&](int d) { counts[d] = histogram.counts[d].of[thread_index() % digit_values]; });
  unsigned digits = 0;
  unrolled<Digits>(
      [&](int d) { digits |= __syncthreads_or(counts[d] == size) != 0 ? 0 : 1U << d; });
  return digits;
}

template <class Tuning>
__device__ void clear_lists(const digit_state& state) {
  const std::uint32_t first = blockIdx.x * Tuning::threads + thread_index();
  const std::uint32_t step = gridDim.x * Tuning::threads;
  for (std::uint32_t i = first; i < sizeof(key_histogram) / sizeof(std::uint32_t); i += step) {
    reinterpret_cast<std::uint32_t*>(state.histogram)[i] = 0;
  }
  const std::uint32_t tiles = (state.job.size - 1) / state.tile_size + 1;
  for (std::uint32_t i = first; i < tiles * digit_values; i += step) {
    state.tile_counts[i / digit_values].of[i % digit_values] = count_chain::blank;
  }
}

/// A stable pass for each digit that varies, from the lowest up. Keys that are in order already, or
/// strictly against it, need none.
template <class Tuning>
__global__ void __launch_bounds__(Tuning::threads, max_block_threads / Tuning::threads)
    digit_kernel(const __grid_constant__ digit_state state) {
  using key = typename Tuning::key;
  auto& steps = *reinterpret_cast<digit_steps<Tuning>*>(shared_memory);
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const lane_job& job = state.job;
  if (state.choice != nullptr && !state.choice->declines()) return;

  clear_lists<Tuning>(state);
  steps.histogram.count(job, state.tile_size);
  grid.sync();
  steps.histogram.add_to(*state.histogram);
  grid.sync();

  const bool has_descent = state.histogram->has_descent != 0;
  const bool has_non_descent = state.histogram->has_non_descent != 0;
  unsigned digits = varying_digits<sizeof(key)>(*state.histogram, job.size);
  const bool reversed = has_descent && !has_non_descent;
  if (!has_descent || reversed) digits = 0;

  // If the first pass would write what it reads, the records start from the spare.
  const bool in_place =
      job.input.keys.first == job.output.keys.first || job.input.payload.present();
  const bool from_spare = in_place && (reversed || __popc(digits) % 2 == 1);
  if (from_spare) {
    copy_records<key>(job, job.input, state.spare, reversed);
    grid.sync();
  }
  const lane_records& from = from_spare ? state.spare : job.input;
  if (digits == 0) return copy_records<key>(job, from, job.output, reversed && !from_spare);
  steps.passes.run(state, digits, from);
}

}  // namespace stridewise::detail::cuda
