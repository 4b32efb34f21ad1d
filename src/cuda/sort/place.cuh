#pragma once

#include "cuda/sort/classify.cuh"
#include "cuda/sort/round.cuh"

#include <cstdint>
#include <utility>

namespace stridewise::detail::cuda {

/// The third step: works out where each chunk's part of each bucket goes, and lists the buckets
/// as the next round's work: long ones as segments, the others to be sorted on chip.
template <class Tuning>
class place_step {
 public:
  __device__ void run(const sort_round<Tuning>& round) {
    // While segments are few, several blocks share each, taking a slice of its buckets.
    const int slices = round.segment_count() * max_slices <= gridDim.x ? max_slices : 1;
    const int width = max_fan_out / slices;
    for (std::uint32_t task = blockIdx.x; task < round.segment_count() * slices;
         task += gridDim.x) {
      const std::uint32_t index = task / slices;
      const int first_bucket = static_cast<int>(task % slices) * width;
      const segment own = round.segments()[index];
      if (own.settled) continue;
      place_chunks(round, own, index, first_bucket, width);

      const int bucket = thread_index();
      const index_t size = bucket < width ? size_of(bucket) : 0;
      const bool ties = holds_one_code<typename Tuning::key>(own.map, first_bucket + bucket);
      if (__syncthreads_or(ties && size == own.size) != 0) {
        for (std::uint32_t i = thread_index(); i < round.tiles_in(own.size); i += block_threads) {
          round.state.tiles[own.first_tile + i].settled = true;
        }
        continue;
      }
      if (size > capacity && !(ties && round.target_is_output())) {
        round.next().list(segment{own.lane, starts_[bucket], size, 0, ties, {}});
      }
      list_buckets(round.next(), own, width);
    }
  }

 private:
  static constexpr int capacity = Tuning::bucket_capacity;

  __device__ index_t size_of(int bucket) const { return starts_[bucket + 1] - starts_[bucket]; }

  /// Ends with a barrier, after which `starts_` is set. Threads form teams of one for each bucket
  /// of the slice, and each team takes a part of the chunks.
  __device__ void place_chunks(const sort_round<Tuning>& round, const segment& own,
                               std::uint32_t index, int first_bucket, int width) {
    const std::uint32_t per_block = round.tiles_per_block();
    const std::uint32_t first = own.first_tile / per_block;
    const std::uint32_t count =
        (own.first_tile + round.tiles_in(own.size) - 1) / per_block + 1 - first;
    const int bucket = thread_index() % width;
    const int team = thread_index() / width;
    const int teams = block_threads / width;
    const strided_ptr<chunk_count> counts{
        &round.state.chunks[first + index].of[first_bucket + bucket], max_fan_out};
    const std::uint32_t begin = count * team / teams;
    const std::uint32_t end = count * (team + 1) / teams;

    // All loads of a batch come first, so that they are in flight together.
    const auto for_own_chunks = [&](auto f) {
      constexpr int batch = 9;
      for (std::uint32_t chunk = begin; chunk < end; chunk += batch) {
        chunk_count::counts loaded[batch];
        unrolled<batch>([&](int j) { loaded[j] = counts[min(chunk + j, end - 1)].counted; });
        unrolled<batch>([&](int j) {
          if (chunk + j < end) f(chunk + j, loaded[j]);
        });
      }
    };

    sums part{};
    for_own_chunks([&](std::uint32_t, chunk_count::counts counted) {
      part = {part.before + counted.before, part.size + counted.size};
    });
    team_sums_[thread_index()] = part;
    __syncthreads();

    sums whole{own.begin, 0};
    index_t next = 0;
    for (int other = 0; other < teams; ++other) {
      if (other == team) next = whole.size;
      part = team_sums_[other * width + bucket];
      whole = {whole.before + part.before, whole.size + part.size};
    }
    if (thread_index() == 0) starts_[0] = whole.before;
    if (team == 0) starts_[bucket + 1] = whole.before + whole.size;
    next += whole.before;
    for_own_chunks([&](std::uint32_t chunk, chunk_count::counts counted) {
      counts[chunk].start = next;
      next += counted.size;
    });
    __syncthreads();
  }

  /// Neighbours are sorted together, as many as `group_limit` allows.
  __device__ void list_buckets(const sort_round<Tuning>& next, const segment& own, int width) {
    const int first = thread_index();
    const int end = first_where(first + 1, width, [&](int last) {
      return starts_[last + 1] - starts_[first] > next.state.group_limit;
    });
    if (first < width) group_ends_[first] = end;
    __syncthreads();
    if (first == 0) {
      for (int head = 0; head < width;) head = std::exchange(group_ends_[head], int{chosen});
    }
    __syncthreads();
    if (first >= width || group_ends_[first] != chosen) return;
    const index_t size = starts_[end] - starts_[first];
    if (size == 0 || size > capacity) return;
    next.list(lane_range{own.lane, starts_[first], static_cast<int>(size)});
  }

  struct sums {
    index_t before;
    index_t size;
  };

  sums team_sums_[block_threads];
  index_t starts_[max_fan_out + 1];
  /// Where the group would end that starts at each bucket, until it is `chosen`.
  int group_ends_[max_fan_out];
  static constexpr int chosen = -1;
};

}  // namespace stridewise::detail::cuda
