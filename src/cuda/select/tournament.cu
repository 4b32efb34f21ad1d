// Finds the first few keys of short lanes. A lane's codes lie in shared memory, and each member of
// a team knows the first key of one part of them. A round takes the first of those, and the whole
// team then looks through the winner's part for its next.

#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/methods.hpp"
#include "cuda/select/tuning.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

constexpr int team = tournament_team;

struct tournament_arguments : select_arguments {
  int part_length;  ///< Odd, so that the threads of a warp read different banks.
  int lanes_in_block;
};

template <class Code>
class tournament {
 public:
  /// The block's shared memory has the codes of all its lanes, and then their winners.
  __device__ explicit tournament(const tournament_arguments& job)
      : job_(job),
        length_(static_cast<int>(job.from.shape.length)),
        k_(static_cast<int>(job.k)),
        codes_(&in_shared_memory<Code>() + team_index() * team * job.part_length),
        winners_(reinterpret_cast<int*>(&in_shared_memory<Code>() +
                                        job.lanes_in_block * team * job.part_length) +
                 team_index() * k_) {}

  __device__ void run() const {
    const index_t own = index_t{blockIdx.x} * job_.lanes_in_block + team_index();
    const candidate_lane<Code> lane{job_.from, min(own, job_.from.shape.count - 1)};
    take_over();
    load_codes(lane);
    sync_warp();
    play_rounds();
    sync_warp();
    if (own < job_.from.shape.count) write_winners(lane);
  }

 private:
  static constexpr int nobody = -1;

  struct entry {
    Code code = ~Code{0};
    int number = nobody;
  };

  __device__ static int team_index() { return thread_index() / team; }
  __device__ static int member() { return thread_index() % team; }

  __device__ void load_codes(const candidate_lane<Code>& lane) const {
    const auto load_batches = [&]<int Batch>(std::integral_constant<int, Batch>) {
      for (int first = member(); first < length_; first += Batch * team) {
        const int count = (length_ - 1 - first) / team + 1;
        Code batch[Batch];
        lane.load(first, team, count, batch);
        unrolled<Batch>([&](int j) {
          if (j < count) codes_[first + j * team] = batch[j];
        });
      }
    };
    if (length_ <= 8 * team) return load_batches(std::integral_constant<int, 8>{});
    load_batches(std::integral_constant<int, 16>{});
  }

  __device__ void play_rounds() const {
    const int own_begin = member() * job_.part_length;
    entry head = first_among(own_begin, min(own_begin + job_.part_length, length_),
                             [](entry /*any*/) { return true; });
    const int share = (job_.part_length + team - 1) / team;
    for (int round = 0;; ++round) {
      const auto [winner, owner] = first_of_team(head);
      if (member() == 0) winners_[round] = winner.number;
      if (round + 1 == k_) return;

      const int part = owner * job_.part_length;
      const int begin = part + member() * share;
      const int end = min(min(begin + share, part + job_.part_length), length_);
      const entry next =
          first_of_team(first_among(begin, end, [last = winner](entry other) {
            return other.number > last.number ? other.code >= last.code : other.code > last.code;
          })).first;
      if (member() == owner) head = next;
    }
  }

  template <class Predicate>
  __device__ entry first_among(int begin, int end, Predicate is_left) const {
    entry first;
#pragma unroll 4
    for (int number = end - 1; number >= begin; --number) {
      const entry other{codes_[number], number};
      if (other.code <= first.code && is_left(other)) first = other;
    }
    return first;
  }

  struct team_result {
    entry first;
    int owner;
  };

  /// Earlier members have earlier numbers, so they win ties.
  __device__ static team_result first_of_team(entry own) {
    Code least = own.code;
    for (int apart = 1; apart < team; apart *= 2) least = min(least, from_partner(least, apart));
    const int leader = index_in_warp() - member();
    const warp_mask holders = warp_ballot(own.code == least && own.number != nobody) >> leader;
    const int owner = trailing_zeros(holders | 1U << (team - 1));
    return {{least, from_thread(own.number, leader + owner)}, owner};
  }

  __device__ void write_winners(const candidate_lane<Code>& lane) const {
    const int skipped = job_.written == selection::last ? k_ - 1 : 0;
    for (int round = skipped + member(); round < k_; round += team) {
      const int number = winners_[round];
      int place = round - skipped;
      if (job_.written == selection::by_position) {
        place = 0;
        for (int other = 0; other < k_; ++other) place += winners_[other] < number ? 1 : 0;
      }
      lane.write(job_, place, number);
    }
  }

  const tournament_arguments& job_;
  int length_;
  int k_;
  Code* codes_;
  int* winners_;
};

template <class Code>
__global__ void __launch_bounds__(select_threads)
    tournament_kernel(const __grid_constant__ tournament_arguments job) {
  tournament<Code>{job}.run();
}

auto* kernel_for(index_t key_size) {
  return key_size == 8 ? tournament_kernel<std::uint64_t> : tournament_kernel<std::uint32_t>;
}

class tournament_runner final : public runner<select_job> {
 public:
  explicit tournament_runner(const kernel_loader& loader) : loader_(loader) {
    for (const index_t key_size : {4, 8}) load_kernel(kernel_for(key_size), tournament_tile_bytes);
  }

  void run(const select_job& job, address /*scratch*/, const destination& on) const override {
    constexpr index_t lanes_in_warp = warp_threads / team;
    const index_t part_length = divide_up(job.shape.length, team) | 1;
    const index_t lane_bytes = team * part_length * std::max<index_t>(job.key_size, 4) + 4 * job.k;
    const index_t warps =
        std::clamp<index_t>(std::min(tournament_tile_bytes / (lanes_in_warp * lane_bytes),
                                     job.shape.count / (lanes_in_warp * loader_.processors)),
                            1, select_warps);
    const tournament_arguments arguments{select_arguments{job}, static_cast<int>(part_length),
                                         static_cast<int>(warps * lanes_in_warp)};
    launch_kernel(kernel_for(job.key_size), divide_up(job.shape.count, arguments.lanes_in_block),
                  arguments.lanes_in_block * team,
                  static_cast<int>(arguments.lanes_in_block * lane_bytes), on.stream, arguments,
                  loader_.starts_early);
  }

 private:
  kernel_loader loader_;
};

}  // namespace

loaded<select_job> load_tournament(const kernel_loader& loader) {
  return std::make_unique<tournament_runner>(loader);
}

}  // namespace stridewise::detail::cuda
