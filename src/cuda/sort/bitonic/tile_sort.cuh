#pragma once

#include "cuda/block/key_range.cuh"
#include "cuda/sort/bitonic/job.hpp"
#include "cuda/sort/bitonic/team_sort.cuh"
#include "cuda/tile/cursor.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The columns of a job, numbered as the operands of a `tiling`.
enum column : std::uint8_t { sorted_column, key_column, payload_column };

/// One block sorts the short lanes or segments of a tile, each padded to 2^`bits` slots.
///
/// A `Tile` tells `bits()`, the `used_slots()`, and the `length()` of this thread's lanes. Its
/// `cursor(column)` moves as a `tile_cursor` does, and tells for each step the `place` of the slot
/// and the `first_position` of its lane.
template <class Form, class Tile>
class network_sort {
 public:
  __device__ network_sort(const network_job& job, const Tile& tile) : job_(job), tile_(tile) {}

  __device__ void run() const {
    sort();
    if (job_.writes_keys)
      with_unsigned_in<code>(job_.key_size, [&]<class Key>(Key) { store<Key>(sorted_column, 0); });
    if constexpr (Form::ranked) move_payload();
  }

  /// Loads and sorts the keys, and writes nothing. Ends with a barrier.
  __device__ void sort() const {
    with_unsigned_in<code>(job_.key_size, [&]<class Key>(Key) { load<Key>(key_column, 0); });
    const bool busy =
        static_cast<int>(first_slot() / warp_slots * warp_slots) < tile_.used_slots() &&
        sorter::takes_part(threadIdx.x, tile_.bits(), tile_.length());
    const sorter sort{tile_.bits(), tile_.length(), __syncthreads_count(busy),
                      shared<uint4>(job_.room_offset)};
    await_tile();
    if constexpr (Form::ranked) {
      if (busy) find_sources(sort);
    } else {
      if (busy) sort_codes(sort);
    }
    __syncthreads();
    // Racecheck often overlooks a barrier at which some warps waited while others used their own.
    if (sort.spans_warps()) __syncthreads();
  }

  /// The code of the key that belongs in a slot, once they are sorted.
  __device__ auto code_at(std::uint32_t slot) const {
    return code_of_slot(Form::ranked ? sources()[place_of(slot)] : slot);
  }

 private:
  using code = typename Form::code;
  using sorter = team_sort<Form::traded>;

  /// A narrow word lies at the top of its slot.
  template <class Word>
  using slot = std::conditional_t<sizeof(Word) == 8, std::uint64_t, std::uint32_t>;
  template <class Word>
  static constexpr int unused_bits = 8 * (sizeof(slot<Word>) - sizeof(Word));

  template <class T>
  __device__ static T* shared(int offset) {
    return add_bytes(shared_tile<T>(), offset);
  }
  template <class Word>
  __device__ static slot<Word>* slots() {
    return shared<slot<Word>>(Form::slots_offset);
  }
  /// For each place, the slot whose record belongs there.
  __device__ static std::uint16_t* sources() { return shared<std::uint16_t>(0); }
  __device__ static std::uint32_t first_slot() { return thread_index() * network_items; }
  __device__ std::uint32_t position_mask() const { return (1U << tile_.bits()) - 1; }

  /// Starts to fill the slots.
  template <class Word>
  __device__ void load(column which, int word) const {
    const auto from = tile_.cursor(which, word * sizeof(Word));
    const auto element = [&](int step) { return from.template element<Word>(step); };
    if constexpr (unused_bits<Word> == 0) {
      from.for_each_step(
          [&](int step) { start_copy(slots<Word>() + from.place(step), element(step)); });
    } else {
      from.template move_each<16>([&](int step) -> std::uint32_t { return *element(step); },
                                  [&](int step, std::uint32_t bits) {
                                    slots<Word>()[from.place(step)] = bits << unused_bits<Word>;
                                  });
    }
  }

  template <class Word, class Cursor, class Function>
  __device__ static void store_each(const Cursor& to, Function value_at) {
    to.template move_each<8>(value_at, [&](int step, auto value) {
      *to.template element<Word>(step) = static_cast<Word>(value);
    });
  }

  template <class Word>
  __device__ void store(column which, int word) const {
    const auto to = tile_.cursor(which, word * sizeof(Word));
    store_each<Word>(to, [&](int step) {
      const std::uint32_t place = to.place(step);
      return slots<Word>()[Form::ranked ? place_of(sources()[place]) : place] >> unused_bits<Word>;
    });
  }

  __device__ void move_payload() const {
    for (int word = 0; word < job_.payload_words; ++word) {
      with_unsigned(job_.word_size, [&]<class Word>(Word) {
        if constexpr (sizeof(Word) >= 4) {
          if (job_.numbers) return store_positions<Word>();
        }
        __syncthreads();
        load<Word>(payload_column, word);
        await_tile();
        store<Word>(payload_column, word);
      });
    }
  }

  template <class Index>
  __device__ void store_positions() const {
    const auto to = tile_.cursor(payload_column, 0);
    store_each<Index>(to, [&](int step) {
      return to.first_position(step) + (sources()[to.place(step)] & position_mask());
    });
  }

  /// A bit for each of this thread's slots that lies among the first `count` of its lane.
  __device__ std::uint32_t slots_within(int count) const {
    const int lane_slots = 1 << tile_.bits();
    const int left = min(count - static_cast<int>(first_slot() & position_mask()), lane_slots);
    if (left >= network_items) return ~0U;
    std::uint32_t bits = (1U << max(left, 0)) - 1;
    for (int width = lane_slots; width < network_items; width *= 2) bits |= bits << width;
    return bits;
  }

  /// Makes the items beyond a lane's end the greatest, by setting `bits` in them.
  __device__ void pad(std::uint32_t (&items)[network_items], std::uint32_t bits) const {
    const std::uint32_t real = slots_within(tile_.length());
    if (real == ~0U) return;
    unrolled<network_items>([&](int j) {
      if ((real >> j & 1) == 0) items[j] |= bits;
    });
  }

  __device__ void sort_codes(const sorter& sort) const {
    const auto order = job_.order.as<code>();
    code* const own = slots<code>() + place_of(first_slot());
    code items[network_items];
    unrolled<network_items>([&](int j) { items[j] = order.encode(own[j]); });
    pad(items, ~0U);
    sort(items);
    unrolled<network_items>([&](int j) { own[j] = order.decode(items[j]); });
  }

  __device__ code code_of_slot(std::uint32_t slot) const {
    return job_.order.as<code>().canonical(slots<code>()[place_of(slot)]);
  }

  /// The network sorts 32 bits: a digit of the code, and a position, which keeps ties in order.
  /// Where a warp has whole lanes, it first tries the leading digit alone, which parts nearly all
  /// keys. Otherwise it takes the digits in turn, from the least significant.
  __device__ void find_sources(const sorter& sort) const {
    const int digit_bits = 32 - tile_.bits();
    const std::uint32_t mask = position_mask();
    std::uint16_t* const own = sources() + place_of(first_slot());
    bool is_leading = job_.code_bits > digit_bits && !sort.spans_warps();
    std::uint32_t items[network_items];
    int shift = first_digits(is_leading, items);
    unrolled<network_items>([&](int j) { own[j] = static_cast<std::uint16_t>(first_slot() + j); });
#pragma unroll 1
    for (;;) {
      unrolled<network_items>(
          [&](int j) { items[j] = items[j] * (mask + 1) + ((first_slot() + j) & mask); });
      pad(items, ~mask);
      sort(items);
      const std::uint32_t ties = is_leading ? ties_among(items) : 0;
      sort.sync();
      unrolled<network_items>([&](int j) {
        items[j] = sources()[place_of(((first_slot() + j) & ~mask) | (items[j] & mask))];
      });
      sort.sync();
      unrolled<network_items>([&](int j) { own[j] = static_cast<std::uint16_t>(items[j]); });
      if (is_leading ? mend_ties(shift > 0 ? ties : 0) : shift + digit_bits >= job_.code_bits)
        return;
      shift = is_leading ? 0 : shift + digit_bits;
      is_leading = false;
      unrolled<network_items>(
          [&](int j) { items[j] = static_cast<std::uint32_t>(code_of_slot(own[j]) >> shift); });
    }
  }

  /// The lowest digits, or the leading ones of the range of the team's codes. Returns the bits
  /// below them.
  __device__ int first_digits(bool is_leading, std::uint32_t (&digits)[network_items]) const {
    const code* const own = slots<code>() + place_of(first_slot());
    const auto whole = [&](int j) { return job_.order.as<code>().canonical(own[j]); };
    if (sizeof(code) == 4 || !is_leading) {
      unrolled<network_items>([&](int j) { digits[j] = static_cast<std::uint32_t>(whole(j)); });
    }
    if (!is_leading) return 0;

    // Wide codes are made twice, since they would not fit the registers.
    const auto code_of = [&](int j) { return sizeof(code) == 8 ? whole(j) : digits[j]; };
    const std::uint32_t real = slots_within(tile_.length());
    bounds<code> range;
    unrolled<network_items>([&](int j) {
      const code value = code_of(j);
      if ((real >> j & 1) != 0) range.include(value);
    });
    for (int apart = 1; apart * network_items < 1 << tile_.bits(); apart *= 2) {
      range = {min(range.lowest, from_partner(range.lowest, apart)),
               max(range.highest, from_partner(range.highest, apart))};
    }
    sync_warp();
    const int shift = max(bit_width(range.highest - range.lowest) - (32 - tile_.bits()), 0);
    unrolled<network_items>([&](int j) {
      digits[j] = static_cast<std::uint32_t>((code_of(j) - range.lowest) >> shift);
    });
    return shift;
  }

  /// A bit for each sorted item whose digit is that of the next in its lane.
  __device__ std::uint32_t ties_among(const std::uint32_t (&items)[network_items]) const {
    const std::uint32_t after = from_thread(items[0], index_in_warp() + 1);
    std::uint32_t ties = 0;
    unrolled<network_items>([&](int j) {
      if ((items[j] ^ (j + 1 < network_items ? items[(j + 1) % network_items] : after)) <=
          position_mask())
        ties |= 1U << j;
    });
    return ties & slots_within(tile_.length() - 1);
  }

  /// An odd-even transposition sort of those ties, by their whole codes. False if it gives up.
  __device__ bool mend_ties(std::uint32_t ties) const {
    if (!warp_any(ties != 0)) return true;
#pragma unroll 1
    for (int round = 0; round < most_mending_rounds; ++round) {
      sync_warp();
      std::uint32_t swaps = 0;
      for (std::uint32_t left = ties & 0x55555555U << round % 2; left != 0; left &= left - 1) {
        const std::uint32_t slot = first_slot() + trailing_zeros(left);
        const std::uint16_t first = sources()[place_of(slot)];
        const std::uint16_t second = sources()[place_of(slot + 1)];
        if (code_of_slot(first) <= code_of_slot(second)) continue;
        sources()[place_of(slot)] = second;
        sources()[place_of(slot + 1)] = first;
        ++swaps;
      }
      // A swap can upset only a tie next to its own, which at either end is another thread's.
      if (round > 0 && !warp_any(swaps > 0 && (ties & (ties << 1 | 0x80000001U)) != 0)) return true;
      if (warp_sum(swaps) > most_swaps_in_round) break;
    }
    sync_warp();
    return false;
  }

  const network_job& job_;
  const Tile& tile_;
};

}  // namespace stridewise::detail::cuda
