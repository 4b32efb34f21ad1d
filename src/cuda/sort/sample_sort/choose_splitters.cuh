#pragma once

#include "cuda/sort/sample_sort/presorted.cuh"
#include "cuda/sort/sample_sort/quantiles.cuh"
#include "cuda/sort/sample_sort/sample.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The first step of a round: one block samples a segment and chooses its buckets.
template <class Code, int Items>
class splitter_step {
 public:
  static constexpr int most_samples = block_bin_sort<Code, Items>::capacity;

  __device__ void run(const sort_round& round) {
    if (round.tasks_per_lane > 0 && blockIdx.x == 0 && thread_index() <= round.rounds_left) {
      round.own.counters[thread_index()] = {};
    }
    const std::uint32_t samplers = gridDim.x - round.trend_count;
    if (blockIdx.x >= samplers) return find_trend<Code>(round, blockIdx.x - samplers);
    const bool is_shared = round.samplers_per_segment > 1;
    for (std::uint32_t index = is_shared ? 0 : blockIdx.x; index < segment_count(round);
         index += samplers) {
      if (thread_index() == 0) {
        segment_ = segment_at(round, index);
        plan_ = plan_for(round, segment_);
      }
      __syncthreads();
      choose_buckets(round, index, is_shared ? blockIdx.x : 0, buckets_of<Code>(round, index));
      __syncthreads();
    }
  }

 private:
  /// Blocks that share a segment draw the same sample, and all but the first `member` only help to
  /// rank it.
  __device__ void choose_buckets(const sort_round& round, std::uint32_t index, int member,
                                 segment_buckets<Code>& chosen) {
    const int samples = plan_.samples();
    Code sample[Items]{};
    sampler_.run(round, index, segment_, samples, sample);
    if (thread_index() < max_buckets) {
      counts_.of[thread_index()] = 0;
      if (member == 0) chosen.starts[thread_index()] = 0;
    }
    if (member == 0 && thread_index() == 0) chosen.has_ties = false;
    classifier<Code>* const map = member == 0 ? &chosen.map : nullptr;
    if (plan_.buckets == 1) return set_spans(map, 1, {}, {0, 0, 1}, 0);

    bounds<Code> range;
    striped_items<Items>{samples}.each([&](int j, bool exists) {
      if (exists) range.include(sample[j]);
    });
    sorted_.prepare();
    range = range.over_block(range_);

    // If its range is narrow, each code gets a bucket. One more at each end takes those beyond the
    // sample.
    const auto greatest = static_cast<Code>(round.codec.order.mask);
    const bounds<Code> widened{range.lowest - (range.lowest > 0 ? 1 : 0),
                               range.highest + (range.highest < greatest ? 1 : 0)};
    if (const Code span = widened.highest - widened.lowest;
        span < static_cast<Code>(plan_.most_buckets)) {
      const int buckets = static_cast<int>(span) + 1;
      return set_spans(map, buckets, widened, {widened.lowest, 8 * sizeof(Code) - 8, max_buckets},
                       widened.highest == greatest ? buckets : buckets - 1);
    }

    // If they are spread evenly, equal spans serve, which need no search.
    const auto spans = linear_steps<Code>::over(range, plan_.buckets);
    if (are_even(sample, spans)) {
      const int buckets = even_buckets(round);
      return set_spans(map, buckets, range, linear_steps<Code>::over(range, buckets), 0);
    }

    // Otherwise the buckets end at quantiles, and the last is open.
    if (member == 0 && thread_index() < max_buckets) {
      map->buckets = plan_.buckets;
      map->scale = 0;
      if (thread_index() >= plan_.buckets - 1) map->splitter(thread_index()) = ~Code{0};
    }
    if (round.samplers_per_segment > 1) {
      shared_.find(round, sample, member, plan_, chosen.map);
    } else {
      sorted_.find(sample, range, plan_, chosen.map);
    }
  }

  __device__ static bucket_plan plan_for(const sort_round& round, const segment& own) {
    if (round.tasks_per_lane > 0) return round.lane_plan;
    return own.tied ? bucket_plan{}
                    : plan_buckets(round.limits, own.size, round.rounds_left, most_samples);
  }

  /// Whether no span holds too much of the sample. Chance alone gives the fullest about three
  /// standard deviations more than its share.
  __device__ bool are_even(const Code (&sample)[Items], const linear_steps<Code>& spans) {
    striped_items<Items>{plan_.samples()}.count(counts_,
                                                [&](int j) { return spans.step(sample[j]); });
    __syncthreads();
    const auto share = static_cast<float>(plan_.oversampling);
    const float most =
        share * fminf(even_enough, 0.85F * plan_.headroom) + 3 * share * rsqrtf(share);
    return __syncthreads_or(counts_.of[thread_index() % max_buckets] > most) == 0;
  }

  /// Buckets that fill just over half a block cannot be joined. If the sample passes a chi-squared
  /// test for being uniform, fewer can fill it well. Has a barrier.
  __device__ int even_buckets(const sort_round& round) {
    const auto size = static_cast<float>(segment_.size);
    const auto capacity = static_cast<float>(round.limits.capacity);
    if (round.rounds_left > 1 || round.lists_itself || plan_.headroom > headroom_for_joining)
      return plan_.buckets;
    const int deviation =
        thread_index() < plan_.buckets ? counts_.of[thread_index()] - plan_.oversampling : 0;
    const bool is_uniform = sum_(deviation * deviation).total < uniform_enough * plan_.samples();
    const int fewer = static_cast<int>(rough_quotient(size, uniform_fill * capacity)) + 1;
    return is_uniform ? min(fewer, plan_.buckets) : plan_.buckets;
  }

  /// So many of the first buckets end with a code that is `known`.
  __device__ static void set_spans(classifier<Code>* map, int buckets, bounds<Code> range,
                                   const linear_steps<Code>& spans, int known) {
    const int bucket = thread_index();
    if (map == nullptr || bucket >= max_buckets) return;
    map->splitter(bucket) = bucket < known ? range.lowest + bucket : ~Code{0};
    if (bucket > 0) return;
    map->buckets = buckets;
    map->scale = spans.scale;
    map->shift = spans.shift;
    map->lowest = range.lowest;
    map->highest = range.highest;
  }

  union {
    segment_sampler<Code, Items> sampler_;
    sorted_quantiles<Code, Items> sorted_;
    shared_quantiles<Code, Items> shared_;
  };
  bin_counters<max_buckets> counts_;
  typename bounds<Code>::storage range_;
  prefix_sum<> sum_;
  bucket_plan plan_;
  segment segment_;
};

}  // namespace stridewise::detail::cuda
