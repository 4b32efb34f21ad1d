#pragma once

#include "cuda/select/chunk.cuh"
#include "cuda/select/histogram.cuh"

#include <cstdint>
#include <type_traits>

namespace stridewise::detail::cuda {

/// Narrows the range of codes in which each target lies, by one histogram after another. It lies in
/// shared memory, and all of a block's threads call it.
///
/// A `Goal` has `aim(target, number, nans)`, which sets a target's rank or closes it, and
/// `is_met(target)`, which says whether a range of several codes is narrow enough.
///
/// A block has a lane to itself and makes all passes, or else lanes are shared and each pass is a
/// launch. The last block to finish its chunk then narrows the ranges, so none waits for another.
template <class Form, class Goal, class Code = Form::code>
class radix_select {
 public:
  struct context {
    const candidates& from;
    const radix_plan& plan;
    const chunk<Form, Goal::is_prunable>& own;
    const Goal& goal;
  };

  /// Whether this block has just closed the last of its lane's targets.
  __device__ bool run(const context& work, int pass) {
    start(work, pass);
    for (; pass == 0 || is_any_open(work); ++pass) {
      if (pass == 0) {
        count_all(work);
      } else if (const warp_mask near = targets_near(work); near != 0) {
        if (is_worth_listing(work, near)) make_list(work, near);
        count_in_ranges(work, near);
      }
      __syncthreads();
      if (Form::is_shared && !hand_over(work, pass == 0)) return false;
      narrow_targets(work, pass == 0);
      if (Form::is_shared) return publish(work);
    }
    return !Form::is_shared;
  }

  target<Code> targets[most_targets];

 private:
  using tile = code_tile<Form>;
  using count_type = std::conditional_t<Form::is_shared, std::uint64_t, std::uint32_t>;
  using extremes = observations<Code>::extremes;

  __device__ static shared_lane<Code>& lane_of(const context& work) {
    return reinterpret_cast<shared_lane<Code>*>(work.plan.shared_lanes)[work.own.lane_index];
  }
  __device__ static Code* list_of(const context& work) {
    return in_global_memory(reinterpret_cast<Code*>(work.plan.lists)) +
           index_t{blockIdx.x} * work.plan.list_capacity;
  }
  __device__ static code_spans<Code> spans_of(const context& work, const target<Code>& wanted) {
    return {wanted.low, wanted.high, work.plan.bin_bits, work.from.unused_bits};
  }
  /// Bytes have a bin for each value. Other keys are taken to span about what a sample does.
  __device__ code_spans<Code> first_spans(const context& work) const {
    const bool are_bytes = work.from.key_size == 1;
    return {are_bytes ? 0 : ~sample_.inverted_lowest,
            are_bytes ? ~Code{0} << work.from.unused_bits : sample_.highest, histogram_bits,
            work.from.unused_bits};
  }

  __device__ bool is_any_open(const context& work) const {
    return warp_any(index_in_warp() < work.plan.targets && targets[index_in_warp()].is_open);
  }

  /// Makes `most` at least each thread's value.
  __device__ static void raise(Code& most, Code own) {
    const Code greatest = warp_max(own);
    if (index_in_warp() == 0 && greatest > 0) atomic_max(most, greatest);
  }

  __device__ void clear_bins() {
    for (int i = thread_index(); i < histogram_bins / 4; i += Form::threads) {
      reinterpret_cast<uint4*>(bins_)[i] = {};
    }
  }

  __device__ void start(const context& work, int pass) {
    const int own = thread_index();
    // One key from each of some equal parts, at an offset that defeats short periods.
    const index_t part = work.from.shape.length / Form::threads;
    const auto spread = static_cast<std::uint32_t>(min(part, index_t{1} << 30));
    const index_t number =
        work.from.shape.length * own / Form::threads + high_product(own * 0x9e3779b9U, spread);
    const Code sampled = pass == 0 ? work.own.lane.code_of(number) : 0;
    if (own < most_targets) seen_.of[own] = {};
    if (own < work.plan.targets && pass > 0) targets[own] = lane_of(work).targets[own];
    if (own == 0) {
      seen_.nans = 0;
      sample_ = {};
      state_ = pass == 0 ? chunk_state{} : work.plan.chunk_states[blockIdx.x];
    }
    clear_bins();
    __syncthreads();
    if (pass > 0) return;
    raise(sample_.inverted_lowest, ~sampled);
    raise(sample_.highest, sampled);
    __syncthreads();
  }

  enum class source : std::uint8_t { lane_first, lane_again, list };

  /// Calls `f(tile)` in each warp, for as long as it returns true.
  template <class Function>
  __device__ void for_each_tile(const context& work, source from, Function f) const {
    const bool is_listed = from == source::list;
    const int size = is_listed ? static_cast<int>(state_.list_size) : work.own.size;
#pragma unroll 1
    for (int begin = 0; begin < size; begin += tile::length) {
      tile own{begin, size};
      if (own.is_idle) return;
      if (is_listed) {
        const Code* const list = list_of(work);
        unrolled<tile::items>(
            [&](int j) { own.codes[j] = list[min(own.first + j * warp_threads, size - 1)]; });
      } else {
        from == source::lane_first ? work.own.load_first(own) : work.own.load_again(own);
      }
      if (!f(own)) return;
    }
  }

  /// A bit for each open target whose range this chunk may have codes in. If keys are nearly
  /// sorted, most chunks have none, and need only tell their least code to the targets before it.
  __device__ warp_mask targets_near(const context& work) {
    const int number = index_in_warp();
    bool is_near = number < work.plan.targets && targets[number].is_open;
    if (Form::is_shared && is_near) {
      const bool is_before = targets[number].high < state_.lowest;
      if (is_before && warp_index() == 0) {
        seen_.of[number].inverted_above = ~static_cast<Code>(state_.lowest);
      }
      is_near = !is_before && targets[number].low <= state_.highest;
    }
    return warp_ballot(is_near);
  }

  /// Calls `f(number, target)` for some targets.
  template <class Function>
  __device__ void for_each_of(warp_mask numbers, Function f) const {
#pragma unroll 1
    for (; numbers != 0; numbers &= numbers - 1)
      f(trailing_zeros(numbers), targets[trailing_zeros(numbers)]);
  }

  /// Notes the least code after a target's range.
  __device__ void look_above(const tile& own, int number) {
    if (!Goal::interpolates || targets[number].weight == 0) return;
    // Codes up to the range's end wrap round, to beyond all those after it.
    const Code end = targets[number].high + 1;
    Code nearest = ~Code{0};
    own.for_each([&](Code code) { nearest = min(nearest, code - end); });
    raise(seen_.of[number].inverted_above, nearest < -end ? ~(end + nearest) : 0);
  }

  __device__ bool is_worth_listing(const context& work, warp_mask near) const {
    index_t count = 0;
    for_each_of(near, [&](int, const target<Code>& wanted) { count += wanted.count; });
    return !state_.is_listed && count <= index_t{work.plan.list_capacity} * work.plan.chunks;
  }

  /// Copies the codes that are in some target's range to the chunk's list, if they fit.
  __device__ void make_list(const context& work, warp_mask near) {
    const auto capacity = static_cast<std::uint32_t>(work.plan.list_capacity);
    for_each_tile(work, source::lane_again, [&](const tile& own) {
      // Ranges are mostly equally wide, so the widest serves for all, and a target costs one
      // instruction for each code. Other codes in the list do no harm.
      Code distances[tile::items];
      unrolled<tile::items>([&](int j) { distances[j] = ~Code{0}; });
      Code width = 0;
      for_each_of(near, [&](int number, const target<Code>& wanted) {
        const Code low = wanted.low;
        width = max(width, wanted.high - low);
        unrolled<tile::items>([&](int j) { distances[j] = min(distances[j], own.codes[j] - low); });
        look_above(own, number);
      });
      const std::uint32_t kept = own.items_where([&](int j) { return distances[j] <= width; });
      if (!warp_any(kept != 0)) return true;
      const std::uint32_t through = warp_running_sum(static_cast<std::uint32_t>(count_ones(kept)));
      std::uint32_t start = 0;
      if (index_in_warp() == warp_threads - 1) start = atomicAdd(&state_.list_size, through);
      const std::uint32_t end = from_thread(start, warp_threads - 1) + through;
      if (warp_any(end > capacity)) return false;
      Code* next = list_of(work) + (end - count_ones(kept));
      unrolled<tile::items>([&](int j) {
        if ((kept >> j & 1) != 0) *next++ = own.codes[j];
      });
      return true;
    });
    __syncthreads();
    if (thread_index() == 0) {
      state_.is_listed = state_.list_size <= capacity;
      if (!state_.is_listed) state_.list_size = 0;
      if (Form::is_shared) work.plan.chunk_states[blockIdx.x] = state_;
    }
    __syncthreads();
  }

  __device__ void note(int number, bounds<Code> inside) {
    raise(seen_.of[number].inverted_lowest, ~inside.lowest);
    raise(seen_.of[number].highest, inside.highest);
  }

  /// The first pass makes one histogram, for all targets.
  __device__ void count_all(const context& work) {
    const code_spans<Code> spans = first_spans(work);
    bounds<Code> all;
    for_each_tile(work, source::lane_first, [&](const tile& own) {
      own.for_each([&](Code code) { all.include(code); });
      own.count_in(bins_,
                   [&](Code code) { return spans.bin_of(min(max(code, spans.low), spans.high)); });
      if (Goal::interpolates) count_nans(work, own, all.highest);
      return true;
    });
    note(0, all);
  }

  /// A later pass gives each target its own part of the histogram.
  __device__ void count_in_ranges(const context& work, warp_mask near) {
    for_each_tile(work, state_.is_listed ? source::list : source::lane_again, [&](const tile& own) {
      for_each_of(near, [&](int number, const target<Code>& wanted) {
        const code_spans<Code> spans = spans_of(work, wanted);
        const Code width = spans.high - spans.low;
        // As distances from the range's start. Codes before it wrap round.
        Code nearest = ~Code{0};
        Code farthest = 0;
        own.for_each([&](Code code) {
          nearest = min(nearest, code - spans.low);
          if (code - spans.low <= width) farthest = max(farthest, code - spans.low);
        });
        if (warp_any(nearest <= width)) {
          const std::uint32_t start = number << work.plan.bin_bits;
          own.count_in(bins_ + start, [&](Code code) {
            return code - spans.low <= width ? spans.bin_of(code) : histogram_bins - start;
          });
          note(number, nearest <= width ? bounds<Code>{spans.low + nearest, spans.low + farthest}
                                        : bounds<Code>{});
        }
        look_above(own, number);
      });
      return true;
    });
  }

  __device__ void count_nans(const context& work, const tile& own, Code highest) {
    const auto nan = static_cast<Code>(work.from.order.highest);
    if (!warp_any(highest == nan)) return;
    const std::uint32_t nans =
        warp_sum(count_ones(own.items_where([&](int j) { return own.codes[j] == nan; })));
    if (index_in_warp() == 0) atomicAdd(&seen_.nans, nans);
  }

  /// Adds this block's findings to the lane's. The last block to do so takes them all back.
  __device__ bool hand_over(const context& work, bool is_first) {
    shared_lane<Code>& lane = lane_of(work);
    const int own = thread_index();
    if (own == 0 && is_first) {
      chunk_state found{};
      found.lowest = ~seen_.of[0].inverted_lowest;
      found.highest = seen_.of[0].highest;
      work.plan.chunk_states[blockIdx.x] = found;
    }
    for (int bin = own; bin < histogram_bins; bin += Form::threads) {
      if (bins_[bin] != 0) atomicAdd(&lane.bins[bin], bins_[bin]);
    }
    if (own < work.plan.targets) {
      const auto merge = [](Code& most, Code seen) {
        if (seen != 0) atomic_max(most, seen);
      };
      merge(lane.seen.of[own].inverted_lowest, seen_.of[own].inverted_lowest);
      merge(lane.seen.of[own].highest, seen_.of[own].highest);
      merge(lane.seen.of[own].inverted_above, seen_.of[own].inverted_above);
    }
    if (own == 0 && seen_.nans != 0) atomicAdd(&lane.seen.nans, seen_.nans);
    __threadfence();
    __syncthreads();
    const auto last = static_cast<std::uint32_t>(work.plan.chunks - 1);
    if (__syncthreads_or(own == 0 && atomicAdd(&lane.finished_blocks, 1) == last) == 0)
      return false;
    __threadfence();
    if (own < work.plan.targets) {
      const extremes& all = lane.seen.of[own];
      seen_.of[own] = {load_fresh(all.inverted_lowest), load_fresh(all.highest),
                       load_fresh(all.inverted_above)};
    }
    if (own == 0) seen_.nans = load_fresh(lane.seen.nans);
    return true;
  }

  /// Leaves the lane's state ready for the next launch.
  __device__ bool publish(const context& work) {
    shared_lane<Code>& lane = lane_of(work);
    const int own = thread_index();
    for (int bin = own; bin < histogram_bins; bin += Form::threads) lane.bins[bin] = 0;
    if (own < work.plan.targets) {
      lane.targets[own] = targets[own];
      lane.seen.of[own] = seen_.of[own];
    }
    if (own == 0) lane.finished_blocks = 0;
    return !is_any_open(work);
  }

  /// A warp takes each target.
  __device__ void narrow_targets(const context& work, bool is_first) {
    const auto count_of = [&](int bin) -> count_type {
      if constexpr (Form::is_shared) return load_fresh(lane_of(work).bins[bin]);
      return bins_[bin];
    };
    search_.add_up(count_of);
    __syncthreads();
#pragma unroll 1
    for (int number = warp_index(); number < work.plan.targets; number += Form::warps) {
      target<Code> wanted{};
      wanted.count = work.from.shape.length;
      wanted.is_open = true;
      if (is_first) work.goal.aim(wanted, number, static_cast<index_t>(seen_.nans));
      if (!is_first) wanted = targets[number];
      if (wanted.is_open) narrow(work, count_of, is_first, number, wanted);
      sync_warp();
      if (index_in_warp() == 0) targets[number] = wanted;
    }
    __syncthreads();
    // What lies above a range stays above it.
    if (const int own = thread_index(); own < most_targets) {
      seen_.of[own] = {0, 0, seen_.of[own].inverted_above};
    }
    if (!Form::is_shared) clear_bins();
    __syncthreads();
  }

  template <class Counts>
  __device__ void narrow(const context& work, Counts count_of, bool is_first, int number,
                         target<Code>& wanted) const {
    const code_spans<Code> spans = is_first ? first_spans(work) : spans_of(work, wanted);
    const extremes seen = seen_.of[is_first ? 0 : number];
    const int bits = is_first ? histogram_bits : work.plan.bin_bits;
    const auto locate = [&](index_t rank) {
      return search_.find(count_of, is_first ? 0 : number << bits, 1 << bits, rank);
    };
    const auto codes_of = [&](std::uint32_t bin) {
      return spans.codes_of(bin, {~seen.inverted_lowest, seen.highest}, work.from.unused_bits);
    };

    const auto found = locate(wanted.rank);
    const bounds<Code> range = codes_of(found.bin);
    bounds<Code> next = range;
    if (Goal::interpolates && wanted.weight > 0 && range.lowest == range.highest &&
        found.rank + 1 == found.count) {
      next = wanted.rank + 1 == wanted.count
                 ? bounds<Code>{~seen.inverted_above, ~seen.inverted_above}
                 : codes_of(locate(wanted.rank + 1).bin);
    }
    wanted.low = range.lowest;
    wanted.high = range.highest;
    wanted.next = next.lowest;
    wanted.count = static_cast<index_t>(found.count);
    wanted.rank = static_cast<index_t>(found.rank);
    // Only another thread's writes to the keys can leave a bin empty.
    wanted.is_open =
        next.lowest < next.highest && found.rank < found.count && !work.goal.is_met(wanted);
  }

  alignas(16) std::uint32_t bins_[histogram_bins + 1];  ///< The last takes what is in no range.
  observations<Code> seen_;
  extremes sample_;
  chunk_state state_;
  histogram_search<count_type> search_;
};

}  // namespace stridewise::detail::cuda
