// Finds the first few keys of many short lanes. A team of threads holds a lane in registers, as
// 32-bit tags: the leading bits of a key's code, above its number. Each round takes the least tag
// after the last round's, which costs one instruction for each key.
//
// Tags that agree in their leading bits may be out of order. Among the winners, a sort by whole
// codes mends that. If the last winner ties with a loser, the keys of that tie get new tags from
// their next bits, and play again for the places that are left.

#include "cuda/block/key_range.cuh"
#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/methods.hpp"
#include "cuda/select/tuning.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

template <class Code, int Team, int Items>
class tournament {
 public:
  static constexpr int lanes_in_block = tournament_threads / Team;

  struct storage {
    static constexpr int most = std::min<int>(most_few, Team* Items / fewest_keys_per_round);

    std::uint32_t tags[most + 1];  ///< The best loser follows the winners.
    Code codes[most + 1];
  };

  __device__ tournament(const select_arguments& job, index_t lane, storage& winners)
      : job_(job),
        lane_(job.from, lane),
        last_(static_cast<int>(job.from.shape.length) - 1),
        k_(static_cast<int>(job.k)),
        winners_(winners) {}

  /// Returns whether the winners may be out of order.
  __device__ bool find_winners() const {
    tag_range range{{0, ~Code{0}}};
    bool has_ties = false;
#pragma unroll 1
    for (int settled = 0, level = 0;; ++level) {
      std::uint32_t tags[Items];
      make_tags(range, level == 0, tags);
      play_rounds(tags, settled);
      const bool is_exact = range.shift() <= job_.from.unused_bits;
      bool plays_again = !is_exact && settled < k_ && ties_with_next(k_ - 1);
      for (int place = settled + member(); place < k_; place += Team) {
        has_ties = has_ties || (!is_exact && ties_with_next(place));
      }
      const std::uint32_t lead = lead_at(k_ - 1);
      if (warp_any(plays_again)) {
        const tag_range tied{codes_within(range.part(lead))};
        // Equal keys are in order already.
        plays_again = plays_again && tied.codes.lowest < tied.codes.highest;
        if (plays_again) range = tied;
      }
      if (!warp_any(plays_again)) return warp_any(has_ties);

      const auto is_tied = [&](int place) { return lead_at(place) == lead; };
      settled = plays_again ? first_where(settled, k_, is_tied) : k_;
      sync_warp();
    }
  }

  __device__ void write_winners(bool has_ties, bool writes) const {
    const bool by_position = job_.written == selection::by_position;
    const bool ranks = by_position || has_ties;
    if (ranks) {
      for (int own = member(); own < k_; own += Team) {
        winners_.codes[own] = by_position ? 0 : lane_.code_of(number_at(own));
      }
      sync_warp();
    }
    const int skipped = job_.written == selection::last ? k_ - 1 : 0;
#pragma unroll 1
    for (int own = member(); own < k_; own += Team) {
      const int place = ranks ? rank_of(own) : own;
      if (writes && place >= skipped) lane_.write(job_, place - skipped, number_at(own));
    }
  }

 private:
  static constexpr int number_bits = bits_for(Team * Items);
  static constexpr int lead_bits = 32 - number_bits;

  /// The codes that get tags.
  struct tag_range {
    bounds<Code> codes;

    __device__ Code width() const { return codes.highest - codes.lowest; }
    /// How many low bits of a code's distance from the lowest do not fit its tag.
    __device__ int shift() const { return max(bit_width(width()) - lead_bits, 0); }

    /// The codes whose tags have these leading bits.
    __device__ bounds<Code> part(std::uint32_t lead) const {
      const Code start = Code{lead} << shift();
      return {codes.lowest + start,
              codes.lowest + min(start + ((Code{1} << shift()) - 1), width())};
    }
  };

  __device__ static int member() { return thread_index() % Team; }

  __device__ std::uint32_t lead_at(int place) const { return winners_.tags[place] >> number_bits; }
  __device__ int number_at(int place) const {
    return min(static_cast<int>(winners_.tags[place] % (1U << number_bits)), last_);
  }
  __device__ bool ties_with_next(int place) const { return lead_at(place) == lead_at(place + 1); }

  /// Items beyond the lane's end repeat its last tag, which the rounds then take only once.
  __device__ void make_tags(const tag_range& range, bool takes_all,
                            std::uint32_t (&tags)[Items]) const {
    constexpr int batch = std::min<int>(Items, 64 / sizeof(Code));
    unrolled<Items / batch>([&](int part) {
      const int first = member() + part * batch * Team;
      Code codes[batch];
      lane_.load(0, first, Team, last_, codes);
      if (!takes_all) {
        // A code outside the range gets the greatest tag.
        unrolled<batch>([&](int j) {
          const Code distance = codes[j] - range.codes.lowest;
          const auto lead = static_cast<std::uint32_t>(distance >> range.shift());
          tags[part * batch + j] = distance <= range.width()
                                       ? (lead << number_bits) + min(first + j * Team, last_)
                                       : ~0U;
        });
        return;
      }
      unrolled<batch>([&](int j) {
        const auto top = static_cast<std::uint32_t>(codes[j] >> (8 * sizeof(Code) - 32));
        tags[part * batch + j] = (top & ~0U << number_bits) | min(first + j * Team, last_);
      });
    });
  }

  /// The least and greatest of the lane's codes that are in a range.
  __device__ bounds<Code> codes_within(bounds<Code> range) const {
    constexpr int batch = 8;
    bounds<Code> found;
#pragma unroll 1
    for (int first = member(); first <= last_; first += batch * Team) {
      Code codes[batch];
      lane_.load(0, first, Team, last_, codes);
      unrolled<batch>([&](int j) {
        if (range.lowest <= codes[j] && codes[j] <= range.highest) found.include(codes[j]);
      });
    }
#pragma unroll 1
    for (int apart = 1; apart < Team; apart *= 2) {
      found = {min(found.lowest, from_partner(found.lowest, apart)),
               max(found.highest, from_partner(found.highest, apart))};
    }
    return found;
  }

  /// Fills the places from `settled` on. One more round finds the best loser.
  __device__ void play_rounds(const std::uint32_t (&tags)[Items], int settled) const {
    const int rounds = static_cast<int>(warp_max(static_cast<std::uint32_t>(k_ - settled))) + 1;
    const int last_place = member() == 0 ? k_ : -1;
    std::uint32_t from = 0;
#pragma unroll 1
    for (int place = settled; place < settled + rounds; ++place) {
      // Tags before `from` wrap round, to beyond all those after it. Two chains halve the wait.
      std::uint32_t nearest[2] = {~0U, ~0U};
      unrolled<Items>([&](int j) { nearest[j % 2] = min(nearest[j % 2], tags[j] - from); });
      const std::uint32_t tag = from + least_of_team(min(nearest[0], nearest[1]));
      from = tag + 1;
      if (place <= last_place) winners_.tags[place] = tag;
    }
    sync_warp();
  }

  __device__ static std::uint32_t least_of_team(std::uint32_t own) {
    if constexpr (Team == warp_threads) {
      own = ~warp_max(~own);
    } else {
      for (int apart = 1; apart < Team; apart *= 2) own = min(own, from_partner(own, apart));
    }
    return own;
  }

  __device__ int rank_of(int own) const {
    const numbered_code<Code> entry{number_at(own), winners_.codes[own]};
    int rank = 0;
#pragma unroll 4
    for (int other = 0; other < k_; ++other) {
      if (numbered_code<Code>{number_at(other), winners_.codes[other]} < entry) ++rank;
    }
    return rank;
  }

  const select_arguments& job_;
  candidate_lane<Code> lane_;
  int last_;
  int k_;
  storage& winners_;
};

template <class Code, int Team, int Items>
__global__ void __launch_bounds__(tournament_threads,
                                  blocks_at_once(Items == 32 ? 7 : 8, tournament_threads))
    tournament_kernel(const __grid_constant__ select_arguments job) {
  using game = tournament<Code, Team, Items>;
  __shared__ typename game::storage winners[game::lanes_in_block];
  const index_t lane = index_t{blockIdx.x} * game::lanes_in_block + thread_index() / Team;
  const game own{job, min(lane, job.from.shape.count - 1), winners[thread_index() / Team]};
  take_over();
  own.write_winners(own.find_winners(), lane < job.from.shape.count);
}

struct tournament_size {
  int team;
  int longest;
  std::array<void (*)(select_arguments), 2> kernels;  ///< For codes of 32 and 64 bits.
};

template <int Team, int Items>
tournament_size size_of() {
  return {Team,
          Team * Items,
          {tournament_kernel<std::uint32_t, Team, Items>,
           tournament_kernel<std::uint64_t, Team, Items>}};
}

class tournament_runner final : public runner<select_job> {
 public:
  explicit tournament_runner(const kernel_loader& loader) : starts_early_(loader.starts_early) {
    for (const tournament_size& size : sizes_) {
      for (auto* const kernel : size.kernels) load_kernel(kernel, 0);
    }
  }

  void run(const select_job& job, address /*scratch*/, const destination& on) const override {
    const tournament_size& size =
        *std::ranges::lower_bound(sizes_, job.shape.length, {}, &tournament_size::longest);
    launch_kernel(size.kernels[job.key_size / 8],
                  divide_up(job.shape.count * size.team, tournament_threads), tournament_threads, 0,
                  on.stream, select_arguments{job}, starts_early_);
  }

 private:
  /// Small teams share the work that each lane costs, but fewer than four would read too narrowly.
  std::array<tournament_size, 6> sizes_{size_of<4, 8>(),
                                        size_of<4, 16>(),
                                        size_of<4, 32>(),
                                        size_of<8, 32>(),
                                        size_of<warp_threads, 16>(),
                                        size_of<warp_threads, longest_tournament / warp_threads>()};
  bool starts_early_;
};

}  // namespace

loaded<select_job> load_tournament(const kernel_loader& loader) {
  return std::make_unique<tournament_runner>(loader);
}

}  // namespace stridewise::detail::cuda
