// Finds the first few keys of a lane that one block holds in registers, with little code and few
// steps. The keys are dealt into groups, and the groups' first keys are ranked by enumeration. No
// key after the kth of those can win, and mostly few others are left. They are dealt again, until
// each group has at most one, whose rank is then its place.

#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/methods.hpp"
#include "cuda/select/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

constexpr int groups = 2 * most_few;
constexpr int items = longest_filtered_lane / max_block_threads;

/// It lies in shared memory. A team of neighbouring threads holds each group.
template <class Code>
class threshold_filter {
 public:
  __device__ void run(const select_arguments& job) {
    const candidate_lane<Code> lane{job.from, blockIdx.x};
    const auto k = static_cast<int>(job.k);
    auto count = static_cast<int>(job.from.shape.length);
    take_over();
    Code codes[items];
    lane.load(0, index_of(0), static_cast<int>(blockDim.x), count - 1, codes);
    entry own[items];
    unrolled<items>(
        [&](int j) { own[j] = index_of(j) < count ? entry{index_of(j), codes[j]} : nobody(); });

    entry first;
    int rank = 0;
    bool by_position = job.written == selection::by_position;
#pragma unroll 1
    for (;;) {
      first = first_of_group(own);
      rank = rank_among_groups(first, min(count, groups));
      if (count > groups) {
        count = keep_through(rank == k - 1, first, own);
      } else if (by_position) {
        // The winners all tie, so that their numbers rank them.
        unrolled<items>([&](int j) { own[j] = rank < k ? entry{first.number, 0} : nobody(); });
        by_position = false;
        __syncthreads();
      } else {
        break;
      }
    }
    const int skipped = job.written == selection::last ? k - 1 : 0;
    if (member() == 0 && skipped <= rank && rank < k) lane.write(job, rank - skipped, first.number);
  }

 private:
  using entry = numbered_code<Code>;

  __device__ static entry nobody() { return {longest_filtered_lane, ~Code{0}}; }
  __device__ static int team() { return static_cast<int>(blockDim.x) / groups; }
  __device__ static int member() { return thread_index() & (team() - 1); }
  __device__ static int group() { return thread_index() >> trailing_zeros(team()); }
  /// Which of the keys that are left is this thread's item.
  __device__ static int index_of(int item) {
    return group() + groups * member() + item * static_cast<int>(blockDim.x);
  }

  __device__ static entry first_of_group(const entry (&own)[items]) {
    entry first = own[0];
    unrolled<items>([&](int j) {
      if (own[j] < first) first = own[j];
    });
#pragma unroll 1
    for (int apart = 1; apart < team(); apart *= 2) {
      const entry other{from_partner(first.number, apart), from_partner(first.code, apart)};
      if (other < first) first = other;
    }
    return first;
  }

  /// Only the first `count` groups have keys. Has a barrier.
  __device__ int rank_among_groups(entry first, int count) {
    if (member() == 0) firsts_[group()] = first;
    __syncthreads();
    int rank = 0;
#pragma unroll 4
    for (int other = member(); other < count; other += team()) {
      if (firsts_[other] < first) ++rank;
    }
#pragma unroll 1
    for (int apart = 1; apart < team(); apart *= 2) rank += from_partner(rank, apart);
    return rank;
  }

  /// Deals out again the keys up to the `first` of the group that `sets_bound`, and counts them.
  __device__ int keep_through(bool sets_bound, entry first, entry (&own)[items]) {
    if (sets_bound && member() == 0) {
      bound_ = first;
      kept_ = 0;
    }
    __syncthreads();
    const entry bound = bound_;
    int passed = 0;
    unrolled<items>([&](int j) { passed += bound < own[j] ? 0 : 1; });
    int next = passed > 0 ? atomicAdd(&kept_, passed) : 0;
    unrolled<items>([&](int j) {
      if (bound < own[j]) return;
      numbers_[next] = static_cast<std::uint16_t>(own[j].number);
      codes_[next++] = own[j].code;
    });
    __syncthreads();
    const int count = kept_;
    unrolled<items>([&](int j) {
      const int index = index_of(j);
      own[j] = index < count ? entry{numbers_[index], codes_[index]} : nobody();
    });
    return count;
  }

  /// Only the first k groups keep any keys.
  static constexpr int most_kept = longest_filtered_lane / groups * most_few;

  entry firsts_[groups];
  entry bound_;
  int kept_;
  Code codes_[most_kept];
  std::uint16_t numbers_[most_kept];
};

template <class Code>
__global__ void __launch_bounds__(max_block_threads)
    threshold_filter_kernel(const __grid_constant__ select_arguments job) {
  __shared__ threshold_filter<Code> filter;
  filter.run(job);
}

auto* kernel_for(index_t key_size) {
  return key_size == 8 ? threshold_filter_kernel<std::uint64_t>
                       : threshold_filter_kernel<std::uint32_t>;
}

class threshold_filter_runner final : public runner<select_job> {
 public:
  explicit threshold_filter_runner(const kernel_loader& loader)
      : starts_early_(loader.starts_early) {
    for (const index_t key_size : {4, 8}) load_kernel(kernel_for(key_size), 0);
  }

  void run(const select_job& job, address /*scratch*/, const destination& on) const override {
    const int threads = std::max(1 << bits_for(divide_up(job.shape.length, items)), 2 * groups);
    launch_kernel(kernel_for(job.key_size), job.shape.count, threads, 0, on.stream,
                  select_arguments{job}, starts_early_);
  }

 private:
  bool starts_early_;
};

}  // namespace

loaded<select_job> load_threshold_filter(const kernel_loader& loader) {
  return std::make_unique<threshold_filter_runner>(loader);
}

}  // namespace stridewise::detail::cuda
