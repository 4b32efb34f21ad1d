#pragma once

#include "cuda/block/prefix_sum.cuh"
#include "cuda/block/striped_items.cuh"
#include "cuda/sort/sample_sort/round.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// One block's walk over a segment, which lists its tiles and draws a sample of its keys. It lies
/// in shared memory.
///
/// The sample has one key from a random place in each of some equal ranges. The seed comes from the
/// host's clock, so no input can be built to mislead it. It changes the time a sort takes, never
/// its result.
template <class Code, int Items>
class segment_sampler {
 public:
  /// Leaves the codes of `count` keys in `sample`, as `striped_items`. Ends with a barrier.
  __device__ void run(const sort_round& round, std::uint32_t index, const segment& own, int count,
                      Code (&sample)[Items]) {
    // In 256ths of a record, and rounded down.
    const auto range = static_cast<std::uint64_t>(
        rough_quotient(static_cast<float>(own.size) * 255.999F, max(count, 1)));
    const auto reach = static_cast<std::uint32_t>(min(range, std::uint64_t{~0U}));
    const auto number_of = [&](std::uint32_t sampled) {
      const std::uint32_t random = random_bits(round, index * 0x10001 + sampled);
      return static_cast<index_t>((sampled * range + high_product(random, reach)) >> 8);
    };
    const bool in_runs = own.from.kind == record_source::layout::runs;
    if (in_runs) {
      walk_runs(round, index, own, count, number_of);
    } else if (round.tasks_per_lane == 0) {
      list_whole_tiles(round, index, own);
    }

    const striped_items<Items> striped{count};
    const auto keys = keys_of(round, own.from);
    if (!striped.idle()) {
      index_t offsets[Items];
      unrolled<Items>([&](int j) {
        const int sampled = min(striped.position(j), count - 1);
        offsets[j] = (in_runs ? places_[sampled] : number_of(sampled)) * keys.byte_stride();
      });
      with_unsigned_in<Code>(round.codec.key_size, [&]<class Key>(Key) {
        unrolled<Items>(
            [&](int j) { sample[j] = *add_bytes(as<const Key>(keys).get(), offsets[j]); });
      });
      make_codes(round, own.from, sample);
    }
    __syncthreads();
  }

 private:
  static constexpr int runs_per_thread = 8;
  static constexpr int batch_runs = runs_per_thread * block_threads;

  __device__ static block_task tile_of(const sort_round& round, std::uint32_t index,
                                       const segment& own, std::uint32_t tile) {
    const index_t first = index_t{tile} * round.limits.tile_size;
    return {.from = own.from,
            .target = round.pointers(target_buffer, own.lane, own.begin + first),
            .begin = own.begin + first,
            .size = static_cast<int>(min(own.size - first, index_t{round.limits.tile_size})),
            .tied = own.tied,
            .segment = index,
            .tile = own.first_tile + tile};
  }

  __device__ static void list_whole_tiles(const sort_round& round, std::uint32_t index,
                                          const segment& own) {
    by_block(tiles_in(round, own.size, own.tied), [&](std::uint32_t tile) {
      block_task task = tile_of(round, index, own, tile);
      advance(round, task.from, task.begin - own.begin);
      round.own.tasks[task.tile] = task;
    });
  }

  /// Takes the runs a batch at a time, and finds in each the records that start a tile or are
  /// sampled.
  template <class NumberOf>
  __device__ void walk_runs(const sort_round& round, std::uint32_t index, const segment& own,
                            int count, NumberOf number_of) {
    const record_source& from = own.from;
    const int tile_size = round.limits.tile_size;
    const std::uint32_t tiles = tiles_in(round, own.size, own.tied);
    if (tiles == 0) return;
    interleave_with_siblings(round, index, own);
    int sampled = thread_index();
    std::uint32_t tile = thread_index();
    index_t begin = 0;
    for (std::uint32_t first = from.first_tile; begin < own.size; first += batch_runs) {
      const int runs = static_cast<int>(min(from.end_tile - first, batch_runs));
      const index_t end = begin + add_up_runs(round, from, first, runs);
      const auto run_with = [&](index_t number) {
        const auto in_batch = static_cast<std::uint32_t>(number - begin);
        return first_where(1, runs, [&](int run) { return before_[run] > in_batch; }) - 1;
      };
      const auto start_of_tile = [&](int run) {
        return index_t{first - from.first_tile + run} * tile_size;
      };
      for (index_t number = 0; sampled < count && (number = number_of(sampled)) < end;
           sampled += block_threads) {
        const int run = run_with(number);
        places_[sampled] = start_of_tile(run) + starts_[run] + (number - begin - before_[run]);
      }
      for (; tile < tiles && index_t{tile} * tile_size < end; tile += block_threads) {
        block_task task = tile_of(round, index, own, tile);
        const index_t number = task.begin - own.begin;
        const int run = run_with(number);
        advance(round, task.from, start_of_tile(run));
        task.from.first_tile = first + run;
        task.from.skipped = number - begin - before_[run];
        if (number + task.size <= end)
          task.from.end_tile = first + run_with(number + task.size - 1) + 1;
        round.own.tasks[tile + others_before_[std::uint64_t{tile} * block_threads / tiles]] = task;
      }
      __syncthreads();
      begin = end;
    }
  }

  /// Fills `starts_` and `before_`, and returns the number of records. Ends with a barrier.
  __device__ std::uint32_t add_up_runs(const sort_round& round, const record_source& from,
                                       std::uint32_t first_tile, int runs) {
    const int own = thread_index() * runs_per_thread;
    std::uint32_t starts[runs_per_thread];
    std::uint32_t lengths[runs_per_thread];
    // With no branch between them, the loads are all in flight at once.
    unrolled<runs_per_thread>([&](int j) {
      const std::uint32_t tile = first_tile + min(own + j, runs - 1);
      starts[j] = round.source_runs.start(tile, from.first_bucket);
      lengths[j] = round.source_runs.start(tile, from.end_bucket);
    });
    std::uint32_t sum = 0;
    unrolled<runs_per_thread>([&](int j) {
      lengths[j] = own + j < runs ? lengths[j] - starts[j] : 0;
      sum += lengths[j];
    });
    auto [before, total] = sum_(sum);
    unrolled<runs_per_thread>([&](int j) {
      starts_[own + j] = static_cast<std::uint16_t>(starts[j]);
      before_[own + j] = before;
      before += lengths[j];
    });
    __syncthreads();
    return total;
  }

  /// Siblings have their runs side by side. So their tiles are listed in turns, and blocks that run
  /// at the same time read whole cache lines between them. Each segment is cut into as many slices
  /// as there are threads, and all first slices come first.
  __device__ void interleave_with_siblings(const sort_round& round, std::uint32_t index,
                                           const segment& own) {
    const auto siblings = static_cast<int>(own.end_sibling - own.first_sibling);
    const segment* const list = round.own.segments + own.first_sibling;
    const std::uint32_t first_task = list[0].first_tile;
    if (thread_index() < siblings) {
      const segment& sibling = list[thread_index()];
      before_[thread_index()] =
          &sibling == round.own.segments + index ? 0 : tiles_in(round, sibling.size, sibling.tied);
    }
    __syncthreads();
    const auto number = static_cast<int>(index - own.first_sibling);
    const std::uint32_t slice = thread_index();
    std::uint32_t others = first_task;
#pragma unroll 8
    for (int sibling = 0; sibling < siblings; ++sibling) {
      const std::uint32_t slices = slice + (sibling < number ? 1 : 0);
      others += (std::uint64_t{slices} * before_[sibling] + block_threads - 1) / block_threads;
    }
    others_before_[slice] = others;
  }

  index_t places_[block_threads * Items];  ///< Of the sampled keys, from the start of the source.
  std::uint32_t before_[batch_runs];
  std::uint16_t starts_[batch_runs];
  std::uint32_t others_before_[block_threads];
  prefix_sum<> sum_;
};

}  // namespace stridewise::detail::cuda
