#pragma once

#include "cuda/block/bin_sort.cuh"
#include "cuda/sort/sample_sort/round.cuh"

#include <cstdint>

// Two ways to set a classifier's splitters to the quantiles of a sample. Both lie in shared memory,
// and take the sample as `striped_items`.

namespace stridewise::detail::cuda {

/// Sets a bucket's splitter from the `code` of its last sample. `is_at(i)` tells whether that code
/// is the `i`th of the sorted sample. If its ties reach far into the next bucket, this one ends
/// just before it, so a frequent key gets a bucket to itself.
template <class Code, class Predicate>
__device__ void set_splitter(classifier<Code>& map, const bucket_plan& plan, int bucket, Code code,
                             Predicate is_at) {
  const bool moves_on = !is_at(plan.last_sample_of(bucket - 1)) &&
                        is_at(plan.last_sample_of(bucket) + plan.oversampling / 2);
  map.splitter(bucket) = moves_on && code > 0 ? code - 1 : code;
}

/// One block sorts the whole sample.
template <class Code, int Items>
class sorted_quantiles {
 public:
  /// Call it with a barrier before `find`.
  __device__ void prepare() { sorter_.prepare(); }

  __device__ void find(Code (&sample)[Items], bounds<Code> range, const bucket_plan& plan,
                       classifier<Code>& map) {
    sorter_.sort(sample, plan.samples(), range);
    const int bucket = thread_index();
    if (bucket >= plan.buckets - 1) return;
    const Code code = sorter_.sorted(plan.last_sample_of(bucket));
    set_splitter(map, plan, bucket, code,
                 [&](int i) { return i >= 0 && sorter_.sorted(i) == code; });
  }

 private:
  block_bin_sort<Code, Items> sorter_;
};

/// For a single lane, where the rest of the GPU would be idle, blocks that drew the same sample
/// share the work. One code of each row is a pivot, and a block takes the *slice* of the codes from
/// one pivot to the next greater. Those are few, so it ranks each by comparing it with all the
/// others.
template <class Code, int Items>
class shared_quantiles {
 public:
  __device__ void find(const sort_round& round, const Code (&sample)[Items], int member,
                       const bucket_plan& plan, classifier<Code>& map) {
    const int rows = (plan.samples() + warp_threads - 1) / warp_threads;
    // From one place in each row, keys that repeat a pattern would give pivots that are all alike.
    const std::uint32_t places = random_bits(round, ~warp_index());
    unrolled<Items>([&](int j) {
      const int row = warp_index() * Items + j;
      if (index_in_warp() == static_cast<int>((places >> j) % warp_threads))
        pivots_[row] = row > 0 ? sample[j] : 0;
    });
    for (int row = member; row < rows; row += round.samplers_per_segment) {
      if (thread_index() == 0) size_ = lower_ = no_greater_ = 0;
      __syncthreads();
      const Code pivot = pivots_[row];
      collect_slice(sample, plan.samples(), pivot, last_before_next_pivot(pivot, rows));
      __syncthreads();
      rank_slice(pivot, plan, map);
      __syncthreads();
    }
  }

 private:
  __device__ Code last_before_next_pivot(Code pivot, int rows) const {
    Code inverted = 0;
    for (int row = index_in_warp(); row < rows; row += warp_threads) {
      if (pivots_[row] > pivot) inverted = max(inverted, ~(pivots_[row] - 1));
    }
    return ~warp_max(inverted);
  }

  /// Counts the codes up to the `pivot`, and lists the others up to `last`.
  __device__ void collect_slice(const Code (&sample)[Items], int samples, Code pivot, Code last) {
    const striped_items<Items> striped{samples};
    if (striped.idle()) return;
    std::uint32_t lower = 0;
    std::uint32_t no_greater = 0;
    unrolled<Items>([&](int j) {
      if (!striped.has(j)) return;
      lower += sample[j] < pivot ? 1 : 0;
      no_greater += sample[j] <= pivot ? 1 : 0;
      if (sample[j] > pivot && sample[j] <= last) slice_[atomicAdd(&size_, 1)] = sample[j];
    });
    lower = warp_sum(lower);
    no_greater = warp_sum(no_greater);
    if (index_in_warp() > 0) return;
    atomicAdd(&lower_, lower);
    atomicAdd(&no_greater_, no_greater);
  }

  /// A warp takes each code of the slice, and then the pivot. It finds the places of the sorted
  /// sample that the code fills, and sets the splitters that fall on those.
  __device__ void rank_slice(Code pivot, const bucket_plan& plan, classifier<Code>& map) const {
    const int size = size_;
    for (int own = warp_index(); own <= size; own += block_warps) {
      const Code code = own < size ? slice_[own] : pivot;
      // Of the lower codes, and in the upper half, of those no greater.
      std::uint32_t counts = 0;
      for (int i = index_in_warp(); i < size; i += warp_threads) {
        counts += slice_[i] < code ? 0x10001 : slice_[i] == code ? 0x10000 : 0;
      }
      counts = warp_sum(counts);
      const int begin = own < size ? no_greater_ + (counts & 0xffff) : lower_;
      const int end = no_greater_ + (counts >> 16);
      const auto first = static_cast<int>(rough_quotient(begin + 0.5F, plan.oversampling));
      for (int bucket = first + index_in_warp();
           bucket < plan.buckets - 1 && plan.last_sample_of(bucket) < end; bucket += warp_threads) {
        set_splitter(map, plan, bucket, code, [&](int i) { return begin <= i && i < end; });
      }
    }
  }

  Code slice_[block_threads * Items];
  Code pivots_[block_warps * Items];
  std::uint32_t size_;
  std::uint32_t lower_;       ///< How many codes are less than the pivot,
  std::uint32_t no_greater_;  ///< and no greater.
};

}  // namespace stridewise::detail::cuda
