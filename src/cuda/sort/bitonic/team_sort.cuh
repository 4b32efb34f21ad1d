#pragma once

#include "cuda/block/thread.cuh"
#include "cuda/block/thread_network.cuh"
#include "cuda/sort/tuning.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// A bitonic sort of each run of 2^`bits` slots, by the team of threads that holds it. A thread has
/// `network_items` neighbouring slots in registers. Teams of several warps trade `Traded` items a
/// thread at a time, through `room` in shared memory.
template <int Traded>
class team_sort {
 public:
  using items_type = std::uint32_t[network_items];

  /// This thread's runs hold the greatest items from `length` on. In all, `threads` take part.
  __device__ team_sort(int bits, int length, int threads, uint4* room)
      : bits_(bits), length_(length), threads_(threads), room_(room) {}

  /// Those items never move, so a warp that has no others takes no part.
  __device__ static bool takes_part(unsigned thread, int bits, int length) {
    const unsigned first_slot = thread / warp_threads * warp_slots;
    return 1 << bits <= warp_slots || static_cast<int>(first_slot & ((1U << bits) - 1)) < length;
  }

  __device__ void operator()(items_type& items) const {
    sort_own<1>(items);
#pragma unroll 1
    for (int team = 2; team * network_items <= 1 << bits_; team *= 2) {
      // Meeting the other half back to front spares sorting it in the opposite direction.
      meet<true>(team - 1, team / 2, items);
#pragma unroll 1
      for (int gap = team / 4; gap > 0; gap /= 2) meet<false>(gap, gap, items);
      run_network<bitonic_network<network_items>>(items);
    }
  }

  __device__ bool spans_warps() const { return warp_slots < 1 << bits_; }

  /// A barrier for at least the team.
  __device__ void sync() const { spans_warps() ? sync_warps() : sync_warp(); }

 private:
  __device__ void sync_warps() const { sync_some_warps(threads_); }

  template <int Run>
  __device__ void sort_own(items_type& items) const {
    if constexpr (Run < network_items) {
      if (Run >= 1 << bits_) return;
      run_network<doubling_network<Run, network_items>>(items);
      sort_own<2 * Run>(items);
    }
  }

  __device__ static void keep(std::uint32_t& own, std::uint32_t other, bool greater) {
    own = greater ? max(own, other) : min(own, other);
  }

  /// Compares each item with its like in the thread whose index differs in the bits `apart`. The
  /// thread that has the bit `upper` keeps the greater ones.
  template <bool Mirrored>
  __device__ void meet(int apart, int upper, items_type& items) const {
    const bool greater = (threadIdx.x & upper) != 0;
    if (upper >= warp_threads) return meet_other_warp<Mirrored>(apart, greater, items);
    unrolled<network_items / 2>([&](int front) {
      const int back = network_items - 1 - front;
      const auto for_front = from_partner(items[Mirrored ? back : front], apart);
      const auto for_back = from_partner(items[Mirrored ? front : back], apart);
      keep(items[front], for_front, greater);
      keep(items[back], for_back, greater);
    });
  }

  template <bool Mirrored>
  __device__ void meet_other_warp(int apart, bool greater, items_type& items) const {
    constexpr int quads = Traded / 4;
    const bool has_partner = takes_part(threadIdx.x ^ apart, bits_, length_);
    unrolled<network_items / Traded>([&](int round) {
      // A round takes as many items from the back as from the front, so it holds their mirrors.
      const auto quad = [&](int i) {
        const int outer = round * Traded / 2;
        return items + (i < quads / 2 ? outer + 4 * i : network_items - outer - 4 * (quads - i));
      };
      unrolled<quads>([&](int i) {
        room_[i * network_threads + threadIdx.x] = {quad(i)[0], quad(i)[1], quad(i)[2], quad(i)[3]};
      });
      sync_warps();
      unrolled<quads>([&](int i) {
        if (!has_partner) return;
        const uint4 got =
            room_[(Mirrored ? quads - 1 - i : i) * network_threads + (threadIdx.x ^ apart)];
        const std::uint32_t others[] = {got.x, got.y, got.z, got.w};
        unrolled<4>([&](int j) { keep(quad(i)[j], others[Mirrored ? 3 - j : j], greater); });
      });
      sync_warps();
    });
  }

  int bits_;
  int length_;
  int threads_;
  uint4* room_;
};

}  // namespace stridewise::detail::cuda
