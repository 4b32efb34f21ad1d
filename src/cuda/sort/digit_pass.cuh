#pragma once

#include "cuda/sort/block.cuh"
#include "cuda/sort/lane_state.hpp"
#include "cuda/sort/look_back.cuh"
#include "cuda/sort/peers.cuh"
#include "cuda/sort/runs.cuh"
#include "cuda/sort/striped_items.cuh"

#include <cooperative_groups.h>

#include <cstdint>
#include <utility>

namespace stridewise::detail::cuda {

/// Loads a thread's items of one `word` of a column from `begin` on, or if that is absent,
/// positions.
template <class Word, int Items>
__device__ void load_or_number(const lane_column& from, std::uint32_t begin, int word,
                               const striped_items<Items>& striped, Word (&words)[Items]) {
  if (!from.present()) return striped.number(begin, words);
  striped.load(from.walk<const Word>(word) + begin, words);
}

/// Each pass moves every record to its place by one digit, keeping the order of those that tie in
/// it.
template <class Tuning>
class digit_passes {
 public:
  /// One pass for each bit of `digits`. They go back and forth so that the last reads the spare.
  __device__ void run(const digit_state& state, unsigned digits, const lane_records& from) {
    if (thread_index() == 0) {
      digits_left_ = digits;
      passes_ = 0;
      to_ = from;
    }
    for (;;) {
      begin_pass(state);
      code keys[items];
      load_keys(state, keys);
      while (next_size(state) > 0) move_tile(state, keys);
      if (digits_left_ == 0) return;
      cooperative_groups::this_grid().sync();
    }
  }

 private:
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  static constexpr int threads = Tuning::threads;
  static constexpr int warps = threads / warp_threads;
  static constexpr int items = Tuning::items;
  using striped_type = striped_items<items>;
  using runs_type = staged_runs<threads, int>;
  using digit_list = packed<items, digit_bits>;
  using place_list = packed<items, 16>;

  template <class Function>
  __device__ static void with_word(index_t size, Function f) {
    with_unsigned(size, [&]<class Word>(Word zero) {
      if constexpr (sizeof(Word) <= sizeof(typename Tuning::word)) f(zero);
    });
  }

  template <class T>
  __device__ T* staged() {
    return reinterpret_cast<T*>(staged_);
  }

  __device__ count_chain chain(const digit_state& state) const {
    return {state.tile_counts, thread_index(), passes_ - 1};
  }

  __device__ void begin_pass(const digit_state& state) {
    if (thread_index() == 0) {
      digit_ = __ffs(static_cast<int>(digits_left_)) - 1;
      digits_left_ &= digits_left_ - 1;
      ++passes_;
      from_ = to_;
      to_ = __popc(digits_left_) % 2 == 1 ? state.spare : state.home;
      if (digits_left_ == 0) to_ = state.job.output;
      next_ = blockIdx.x;
    }
    __syncthreads();
    std::uint32_t start = has_bucket() ? state.histogram->counts[digit_].of[thread_index()] : 0;
    block_scan<std::uint32_t, threads>{scan_}.ExclusiveSum(start, start);
    if (has_bucket()) starts_.of[thread_index()] = start;
  }

  __device__ int next_size(const digit_state& state) const {
    const std::uint32_t size = state.job.size;
    return static_cast<int>(min(size - min(next_ * state.tile_size, size), state.tile_size));
  }

  __device__ void load_keys(const digit_state& state, code (&keys)[items]) const {
    striped_type{next_size(state)}.load(from_.keys.walk<const key>() + next_ * state.tile_size,
                                        keys);
  }

  /// Leaves the next tile's keys in `keys`. Each write hides the wait for the loads before it.
  __device__ void move_tile(const digit_state& state, code (&keys)[items]) {
    const lane_job& job = state.job;
    const digit_list digits = count_digits(job, next_size(state), keys);
    if (claims_tiles<threads>()) {
      tile_ = next_;
      size_ = next_size(state);
    }
    lay_out_runs(state);
    const place_list places = stage_keys(digits, keys);
    if (claims_tiles<threads>())
      next_ = gridDim.x + atomicAdd(&state.histogram->tiles_claimed[digit_], 1);
    if (has_bucket()) {
      const auto run = extents_.of[thread_index()];
      const auto before = chain(state).template sum_before<Tuning::look_back>(tile_, run.size);
      runs_.direct(run, static_cast<int>(starts_.of[thread_index()] + before));
    }
    for (int word = 0; word < job.payload.count; ++word) {
      with_word(job.payload.size, [&]<class Word>(Word) {
        Word words[items];
        load_or_number(from_.payload, tile_ * state.tile_size, word, striped_type{size_}, words);
        __syncthreads();
        write_staged(job, word);
        __syncthreads();
        if (!striped_type{size_}.idle()) places.scatter(words, staged<Word>());
      });
    }
    __syncthreads();
    load_keys(state, keys);
    write_staged(job, job.payload.count);
  }

  /// Each warp counts its own keys. Ends with a barrier.
  __device__ digit_list count_digits(const lane_job& job, int size, const code (&keys)[items]) {
    std::uint32_t* counts = cursors_[warp_index()].of;
    unrolled<digit_values / warp_threads / 4>(
        [&](int j) { reinterpret_cast<uint4*>(counts)[j * warp_threads + index_in_warp()] = {}; });
    const striped_type striped{size};
    digit_list digits;
    const auto pick = [&](auto code_of) {
      const int shift = digit_ * digit_bits;
      unrolled<items>(
          [&](int j) { digits.set_byte(j, static_cast<unsigned>(code_of(keys[j]) >> shift)); });
    };
    if (job.keys_are_codes) {
      pick([](code bits) { return bits; });
    } else {
      pick([&](code bits) { return job.order.as<key>().canonical(static_cast<key>(bits)); });
    }
    // Items that do not exist come last in the last bucket, where they displace nothing. They
    // are counted only in the last tile, since the others end with a warp.
    striped.each([&](int j, bool exists) {
      if (!exists) digits.set_byte(j, digit_values - 1);
    });
    __syncwarp();
    if (!striped.idle()) unrolled<items>([&](int j) { atomicAdd(&counts[digits[j]], 1); });
    __syncthreads();
    return digits;
  }

  /// Publishes the tile's counts, and turns each warp's into cursors. Ends with a barrier.
  __device__ void lay_out_runs(const digit_state& state) {
    std::uint32_t count = 0;
    if (has_bucket()) {
      unrolled<warps>([&](int warp) { count += cursors_[warp].of[thread_index()]; });
      chain(state).publish_own(next_, count);
    }
    const auto run = runs_.lay_out(static_cast<int>(count));
    if (has_bucket()) {
      extents_.of[thread_index()] = run;
      std::uint32_t next = run.start;
      unrolled<warps>(
          [&](int warp) { next += std::exchange(cursors_[warp].of[thread_index()], next); });
    }
    __syncthreads();
  }

  __device__ place_list stage_keys(const digit_list& digits, const code (&keys)[items]) {
    place_list places;
    // The vote shows the compiler that the warp stays together.
    if (__all_sync(whole_warp, striped_type{size_}.idle()) != 0) return places;
    __syncwarp();
    std::uint32_t* cursors = cursors_[warp_index()].of;
    unrolled<items>([&](int j) {
      const std::uint32_t place = take_in_order(cursors, digits[j]);
      staged<key>()[place] = static_cast<key>(keys[j]);
      places.add(j, place);
    });
    return places;
  }

  /// Writes the keys, or after so many `words` of the payload have been staged, the last of them.
  __device__ void write_staged(const lane_job& job, int words) {
    const lane_column& to = words == 0 ? to_.keys : to_.payload;
    if (!to.present()) return;
    with_word(words == 0 ? index_t{sizeof(key)} : job.payload.size, [&]<class Word>(Word) {
      runs_.write(staged<Word>(), size_, to.walk<Word>(max(words - 1, 0)));
    });
  }

  typename Tuning::word staged_[threads * items];
  alignas(16) per_bucket<std::uint32_t> cursors_[warps];
  per_bucket<std::uint32_t> starts_;  ///< In the lane.
  per_bucket<typename runs_type::extent> extents_;
  runs_type runs_;
  typename block_scan<std::uint32_t, threads>::TempStorage scan_;

  // Registers are short, so these are read from shared memory whenever they are needed.
  unsigned digits_left_;
  std::uint32_t passes_;  ///< Including this one.
  int digit_;
  lane_records from_;
  lane_records to_;
  std::uint32_t tile_;
  int size_;
  std::uint32_t next_;  ///< The tile whose keys are loaded next.
};

}  // namespace stridewise::detail::cuda
