#pragma once

#include "core/jobs/sort.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/sort/tuning.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Where a slot lies in shared memory. The gaps spread both a warp's threads and neighbouring lanes
/// over the banks. For numbers that share no bit, the place of the sum is the sum of the places.
STRIDEWISE_HOST_DEVICE constexpr std::uint32_t place_of(std::uint32_t slot) {
  return slot + (slot >> 5) + (slot >> 10);
}

/// The reverse.
STRIDEWISE_HOST_DEVICE constexpr std::uint32_t slot_at(std::uint32_t place) {
  const std::uint32_t without_wide_gaps = place - place / place_of(1024);
  return without_wide_gaps - without_wide_gaps / place_of(32);
}

/// The places that a tile of so many slots takes.
constexpr int places_for(int slots) { return static_cast<int>(place_of(slots) + 7) / 8 * 8; }

/// The compiled forms of a network kernel.
template <class Code, bool Ranked>
struct network_form {
  using code = Code;
  /// If not, whole codes are sorted and then decoded.
  static constexpr bool ranked = Ranked;
  static constexpr int traded = 64 / sizeof(Code);
  static constexpr int blocks_per_processor = sizeof(Code) == 8 ? 2 : Ranked ? 3 : 4;

  /// Shared memory has each slot's source, if ranked, then the slots, and then room to trade in.
  static constexpr int slots_offset =
      Ranked ? places_for(network_slots) * sizeof(std::uint16_t) : 0;
};

/// Calls `f` with the `network_form` of a number from 0 to `network_forms - 1`.
template <class Function>
auto with_network_form(int number, Function f) {
  if (number == 0) return f(network_form<std::uint32_t, false>{});
  if (number == 1) return f(network_form<std::uint32_t, true>{});
  return f(network_form<std::uint64_t, true>{});
}

inline constexpr int network_forms = 3;

/// What a block of short segments has in shared memory besides the network's own.
inline constexpr int segment_table_bytes = network_threads * sizeof(std::uint64_t);

/// What a block must know of a sort job, apart from where its records lie.
struct network_job {
  network_job() = default;
  /// Throws `limit_error` if not even half a tile fits the device.
  network_job(const sort_job& job, const kernel_loader& loader);

  /// For lanes of up to 2^`lane_bits` slots.
  int shared_bytes(int lane_bits) const;

  key_order<std::uint64_t> order;  ///< That of the job's `key_codec`.
  int code_bits = 0;
  int form = 0;
  /// A tile has 2^this slots: all that a block can sort, or half if shared memory is short.
  int tile_bits = network_bits;
  int room_offset = 0;
  int key_size = 0;
  int word_size = 0;
  int payload_words = 0;
  bool writes_keys = false;
  bool numbers = false;  ///< Whether the payload is the keys' positions.
};

/// The longest lanes or segments of a job that suit the network, if there are many.
index_t longest_for_network(const sort_job& job);

/// The most that `shared_bytes` gives for a form, on any GPU.
int most_shared_bytes(int form);

}  // namespace stridewise::detail::cuda
