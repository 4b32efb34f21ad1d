// A first pass marks the picked keys with a bit each, and counts them in each thread's range. The
// second follows only the marks, so it writes what was counted even if the keys have changed since.

#include "core/jobs/compact.hpp"

#include "core/host/threads.hpp"
#include "core/host/word.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/simd.hpp"
#include "cpu/tuning.hpp"

#include <stridewise/detail/memory_access.hpp>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace stridewise::detail::cpu {
namespace {

using mark_word = std::uint64_t;
constexpr index_t word_bits = 64;

/// So many keys go through each loop before the next, within the first cache.
constexpr index_t block_length = 2048;

/// Sets `flags[i]` to 1 or 0 for each of some keys that have one part and no gaps. For
/// `starts_run`, another key precedes them.
template <class Key>
void flag_dense_keys(const compact_job& job, const Key* keys, index_t count, std::uint8_t* flags) {
  with_wide_vectors([=, &job] {
    const auto flag_where = [=](auto is_picked) {
      const auto flag_some = [=](index_t first, index_t size) {
        prefetch_next_page(keys + first, size * sizeof(Key));
#pragma omp simd
        for (index_t i = first; i < first + size; ++i) flags[i] = is_picked(keys + i) ? 1 : 0;
      };
      index_t first = 0;
      for (; first + word_bits <= count; first += word_bits) flag_some(first, word_bits);
      flag_some(first, count - first);
    };
    key_order<Key> order = job.parts.order.as<Key>();
    order.shift = 0;  // There is no bit range, and vectors of bytes have no shift.
    if (job.picks == compact_job::rule::nonzero) {
      // Only the zero of the other sign can tie with zero.
      const auto significant =
          static_cast<Key>(order.negative_flip != 0 ? order.negative_flip : ~Key{0});
      flag_where([=](const Key* key) { return (*key & significant) != 0; });
    } else if (order == order.without_ties()) {
      flag_where([](const Key* key) { return key[0] != key[-1]; });
    } else {
      flag_where(
          [=](const Key* key) { return order.canonical(key[0]) != order.canonical(key[-1]); });
    }
  });
}

template <class Key>
void flag_keys(const compact_job& job, index_range block, std::uint8_t* flags) {
  const single_lane keys = job.keys;
  const bool finds_runs = job.picks == compact_job::rule::starts_run;
  if (finds_runs && block.begin == 0) {
    *flags++ = 1;
    if (++block.begin == block.end) return;
  }
  if (job.parts.count > 1) {
    const key_order<Key> order = job.parts.order.as<Key>();
    for (index_t i = block.begin; i < block.end; ++i) {
      const Key* const key = &keys.at<Key>(i);
      const Key* const earlier = finds_runs ? &keys.at<Key>(i - 1) : nullptr;
      bool differs = false;
      for (index_t part = 0; !differs && part < job.parts.count; ++part) {
        differs = order.canonical(key[part]) != order.canonical(finds_runs ? earlier[part] : 0);
      }
      *flags++ = differs ? 1 : 0;
    }
  } else if (keys.stride == sizeof(Key)) {
    flag_dense_keys(job, &keys.at<Key>(block.begin), block.size(), flags);
  } else {
    std::array<Key, 1 + block_length> dense;
    for (index_t i = finds_runs ? -1 : 0; i < block.size(); ++i)
      dense[1 + i] = keys.at<Key>(block.begin + i);
    flag_dense_keys(job, &dense[1], block.size(), flags);
  }
}

/// A word's worth of flags, as its bits.
mark_word packed(const std::uint8_t* flags) {
  mark_word bits = 0;
#ifdef __SSE2__
  for (int first = 0; first < word_bits; first += 16) {
    const __m128i lowest_on_top = _mm_slli_epi16(load_bytes<__m128i>(flags + first), 7);
    bits |= static_cast<mark_word>(_mm_movemask_epi8(lowest_on_top)) << first;
  }
#else
  for (int first = 0; first < word_bits; first += 8) {
    // The product has the lowest bit of each of eight bytes in its highest byte.
    bits |= load_bytes<std::uint64_t>(flags + first) * 0x0102040810204080 >> 56 << first;
  }
#endif
  return bits;
}

/// Returns how many keys of the block are picked.
index_t mark_block(const compact_job& job, index_range block, mark_word* marks) {
  alignas(cache_line) std::array<std::uint8_t, block_length> flags;
  const index_t words = divide_up(block.size(), word_bits);
  with_unsigned(job.parts.size, [&]<class Key>(Key) { flag_keys<Key>(job, block, flags.data()); });
  std::fill(flags.begin() + block.size(), flags.begin() + words * word_bits, 0);
  index_t picked = 0;
  with_wide_vectors([&] {
    for (index_t word = 0; word < words; ++word) {
      marks[word] = packed(&flags[word * word_bits]);
      picked += std::popcount(marks[word]);
    }
  });
  return picked;
}

/// For each byte, the numbers of the bits that it has set.
constexpr auto set_bits = [] {
  std::array<std::array<std::uint16_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bits = byte, count = 0; bits != 0; bits &= bits - 1)
      table[byte][count++] = static_cast<std::uint16_t>(std::countr_zero(bits));
  }
  return table;
}();

using pick_list = std::array<std::uint16_t, block_length>;

/// Lists the marked positions of a block, and returns how many there are.
index_t list_picks(const mark_word* marks, index_t length, pick_list& picks) {
  index_t listed = 0;
  with_wide_vectors([&] {
    index_t count = 0;
    for (index_t first = 0; first < length; first += word_bits) {
      // A byte at a time. What it writes beyond its own picks, the next one replaces.
      auto start = static_cast<std::uint16_t>(first);
      for (mark_word bits = marks[first / word_bits]; bits != 0; bits >>= 8, start += 8) {
        const auto& own = set_bits[bits & 0xff];
#pragma omp simd
        for (index_t i = 0; i < 8; ++i)
          picks[count + i] = static_cast<std::uint16_t>(start + own[i]);
        count += std::popcount(bits & 0xff);
      }
    }
    listed = count;
  });
  return listed;
}

/// Writes the entries of `to` from `first` on, as far as it has room, as `entry(i)` for each `i`
/// below `count`.
template <class Entry>
void write_entries(const single_lane to, index_t first, index_t count, Entry entry) {
  const index_t written = std::min(count, to.length - first);
  if (written <= 0) return;
  std::byte* const place = &to.at<std::byte>(first);
  const auto write_with = [&](auto stride) {
#pragma GCC unroll 4
    for (index_t i = 0; i < written; ++i) store_bytes(place + i * stride, entry(i));
  };
  constexpr std::integral_constant<index_t, sizeof(entry(0))> dense;
  to.stride == dense ? write_with(dense) : write_with(to.stride);
}

/// The same for integers of 4 or 8 bytes.
template <class Entry>
void write_integers(const single_lane& to, index_t first, index_t count, Entry entry) {
  if (to.element_size == 8) return write_entries(to, first, count, entry);
  write_entries(to, first, count, [&](index_t i) { return static_cast<std::uint32_t>(entry(i)); });
}

/// Returns how many keys of the block are picked. `before` of the earlier ones are.
index_t write_block(const compact_job& job, index_range block, const mark_word* marks,
                    index_t before) {
  pick_list picks;
  const index_t count = list_picks(marks, block.size(), picks);
  if (job.to.present()) {
    with_word(job.to.element_size, [&]<class Word>(Word) {
      write_entries(job.to, before, count,
                    [&picks, from = &job.from.at<std::byte>(block.begin), stride = job.from.stride](
                        index_t i) { return load_bytes<Word>(from + picks[i] * stride); });
    });
  }
  write_integers(job.positions, before, count,
                 [&picks, first = block.begin](index_t i) { return first + picks[i]; });
  write_integers(job.ranks, block.begin, block.size(),
                 [marks, rank = before - 1](index_t i) mutable {
                   return rank += static_cast<index_t>(marks[i / word_bits] >> i % word_bits & 1);
                 });
  return count;
}

}  // namespace

template <>
index_t scratch_bytes(const compact_job& job) {
  return divide_up(job.keys.length, word_bits) * index_t{sizeof(mark_word)};
}

template <>
void run(const compact_job& job, address scratch) {
  const index_t length = job.keys.length;
  auto* const marks = reinterpret_cast<mark_word*>(scratch.pointer());
  const int threads = std::min<int>(threads_for(length / 4), tuning::most_workers);
  const auto range_of = [&](index_t part) -> index_range {
    const index_range blocks = part_of(divide_up(length, block_length), part, threads);
    return {blocks.begin * block_length, std::min(blocks.end * block_length, length)};
  };

  std::array<index_t, tuning::most_workers + 1> picked_before{};
  parallel_for(threads, threads, [&](index_t part) {
    index_t picked = 0;
    for_each_block(range_of(part), block_length, [&](index_range block) {
      picked += mark_block(job, block, marks + block.begin / word_bits);
    });
    picked_before[part + 1] = picked;
  });
  std::partial_sum(picked_before.begin(), picked_before.begin() + threads + 1,
                   picked_before.begin());
  const index_t capacity = std::max(job.to.length, job.positions.length);
  parallel_for(threads, threads, [&](index_t part) {
    index_t before = picked_before[part];
    for_each_block(range_of(part), block_length, [&](index_range block) {
      if (before >= capacity && !job.ranks.present()) return;
      before += write_block(job, block, marks + block.begin / word_bits, before);
    });
  });

  const index_t count = picked_before[threads];
  if (job.picks == compact_job::rule::starts_run && count < job.positions.length) {
    job.positions.put(count, length);
  }
  store_bytes(job.count.pointer(), std::int64_t{count});
}

}  // namespace stridewise::detail::cpu
