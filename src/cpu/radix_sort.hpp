#pragma once

#include "core/key_order.hpp"
#include "core/threads.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>

namespace stridewise::detail::cpu {

/// As a payload size: whatever the sort is told at run time.
inline constexpr index_t any_size = -1;

/// Keys and their payloads, each in a dense array.
template <class Key>
struct records {
  Key* keys;
  std::byte* payloads;
};

inline constexpr int max_digit_bits = 11;

/// What one thread knows of its share of a parallel partition.
struct share_state {
  std::uint64_t lowest;
  std::uint64_t highest;
  std::array<index_t, 1 << max_digit_bits> cursors;
};

/// A stable radix sort from the top bits down. Each step spreads a range over buckets by the top
/// bits of its own span of codes, moving it between `home` and `spare`; short runs end in an
/// insertion sort. `Code` maps a key to the integer that orders it.
template <class Key, index_t PayloadSize, class Code>
class radix_sort {
 public:
  radix_sort(records<Key> home, records<Key> spare, index_t payload_size, Code code)
      : home_(home), spare_(spare), payload_size_(payload_size), code_(code) {}

  /// Sorts the records [`begin`, `end`) of `home`, with up to a thread for each of `shares`.
  void operator()(index_t begin, index_t end, std::span<share_state> shares) const {
    const range all{begin, end, true};
    if (all.size() <= insertion_limit) return insertion_sort(all);
    sort_on_threads(all, shares);
  }

 private:
  static constexpr index_t insertion_limit = 24;

  struct range {
    index_t begin;
    index_t end;
    bool at_home;

    index_t size() const { return end - begin; }
  };

  /// Picks a key's bucket.
  struct digit {
    Key lowest;
    int shift;
    index_t buckets;

    digit(Key low, Key high, index_t size) : lowest(low) {
      // About one key for each bucket in the last step, and equal steps before it.
      const int wanted = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size - 1)));
      const int steps = (wanted + max_digit_bits - 1) / max_digit_bits;
      const int bits = (wanted + steps - 1) / steps;
      const auto span = static_cast<Key>(high - low);
      shift = std::max(static_cast<int>(std::bit_width(span)) - bits, 0);
      buckets = static_cast<index_t>(span >> shift) + 1;
    }

    index_t operator()(Key code) const {
      return static_cast<index_t>(static_cast<Key>(code - lowest) >> shift);
    }
  };

  index_t payload_size() const { return PayloadSize == any_size ? payload_size_ : PayloadSize; }
  records<Key> holder(bool at_home) const { return at_home ? home_ : spare_; }

  void move_payload(std::byte* to, index_t to_index, const std::byte* from, index_t index) const {
    if constexpr (PayloadSize != 0) {
      const index_t size = payload_size();
      std::memcpy(to + to_index * size, from + index * size, size);
    }
  }

  std::pair<Key, Key> span_of(range part) const {
    const Key* keys = holder(part.at_home).keys;
    const Code code = code_;
    Key low = code(keys[part.begin]);
    Key high = low;
    for (index_t i = part.begin; i < part.end; ++i) {
      low = std::min(low, code(keys[i]));
      high = std::max(high, code(keys[i]));
    }
    return {low, high};
  }

  void count(range part, digit bucket_of, index_t* counts) const {
    const Key* keys = holder(part.at_home).keys;
    const Code code = code_;
    std::fill_n(counts, bucket_of.buckets, 0);
    for (index_t i = part.begin; i < part.end; ++i) ++counts[bucket_of(code(keys[i]))];
  }

  void scatter(range part, digit bucket_of, index_t* cursors) const {
    const records<Key> from = holder(part.at_home);
    const records<Key> to = holder(!part.at_home);
    const Code code = code_;
    for (index_t i = part.begin; i < part.end; ++i) {
      const Key key = from.keys[i];
      const index_t target = cursors[bucket_of(code(key))]++;
      to.keys[target] = key;
      move_payload(to.payloads, target, from.payloads, i);
    }
  }

  /// Brings home a range that is in order.
  void settle(range part) const {
    if (part.at_home) return;
    std::copy_n(spare_.keys + part.begin, part.size(), home_.keys + part.begin);
    const index_t size = payload_size();
    std::copy_n(spare_.payloads + part.begin * size, part.size() * size,
                home_.payloads + part.begin * size);
  }

  /// Sorts a range into `home`; it is quick if no record is far from its place.
  void insertion_sort(range part) const {
    const records<Key> from = holder(part.at_home);
    const records<Key> to = home_;
    const Code code = code_;
    std::array<std::byte, 8> payload{};
    for (index_t i = part.begin; i < part.end; ++i) {
      const Key key = from.keys[i];
      move_payload(payload.data(), 0, from.payloads, i);
      index_t place = i;
      for (; place > part.begin && code(key) < code(to.keys[place - 1]); --place) {
        to.keys[place] = to.keys[place - 1];
        move_payload(to.payloads, place, to.payloads, place - 1);
      }
      to.keys[place] = key;
      move_payload(to.payloads, place, payload.data(), 0);
    }
  }

  void sort_on_one_thread(range part) const {
    if (part.size() <= insertion_limit) return insertion_sort(part);
    const auto [low, high] = span_of(part);
    if (low == high) return settle(part);

    const digit bucket_of{low, high, part.size()};
    std::array<index_t, 1 << max_digit_bits> cursors;
    count(part, bucket_of, cursors.data());
    for (index_t bucket = 0, next = part.begin; bucket < bucket_of.buckets; ++bucket) {
      next += std::exchange(cursors[bucket], next);
    }
    scatter(part, bucket_of, cursors.data());
    if (bucket_of.shift == 0) return settle({part.begin, part.end, !part.at_home});

    // Neighbouring short buckets share one insertion sort.
    index_t unsorted = part.begin;
    for (index_t bucket = 0, begin = part.begin; bucket < bucket_of.buckets; ++bucket) {
      const index_t end = cursors[bucket];
      if (end - begin > insertion_limit) {
        insertion_sort({unsorted, begin, !part.at_home});
        sort_on_one_thread({begin, end, !part.at_home});
        unsorted = end;
      }
      begin = end;
    }
    insertion_sort({unsorted, part.end, !part.at_home});
  }

  void sort_on_threads(range part, std::span<share_state> all_shares) const {
    const int threads = std::min(threads_for(part.size()), static_cast<int>(all_shares.size()));
    if (threads <= 1) return sort_on_one_thread(part);
    const std::span<share_state> shares = all_shares.first(threads);
    const auto on_each_share = [&](auto f) {
      parallel_for(threads, threads, [&](index_t i) {
        f(range{part.begin + share_begin(part.size(), i, threads),
                part.begin + share_begin(part.size(), i + 1, threads), part.at_home},
          shares[i]);
      });
    };

    on_each_share([&](range own, share_state& state) {
      std::tie(state.lowest, state.highest) = span_of(own);
    });
    const auto low = std::ranges::min_element(shares, {}, &share_state::lowest)->lowest;
    const auto high = std::ranges::max_element(shares, {}, &share_state::highest)->highest;
    if (low == high) return on_each_share([&](range own, share_state&) { settle(own); });

    const digit bucket_of{static_cast<Key>(low), static_cast<Key>(high), part.size()};
    on_each_share(
        [&](range own, share_state& state) { count(own, bucket_of, state.cursors.data()); });
    std::array<index_t, (1 << max_digit_bits) + 1> starts;
    starts[0] = part.begin;
    for (index_t bucket = 0; bucket < bucket_of.buckets; ++bucket) {
      index_t next = starts[bucket];
      for (share_state& state : shares) next += std::exchange(state.cursors[bucket], next);
      starts[bucket + 1] = next;
    }
    on_each_share(
        [&](range own, share_state& state) { scatter(own, bucket_of, state.cursors.data()); });

    // A bucket that would keep one thread busy while the others idle gets all of them instead.
    const auto child = [&](index_t i) { return range{starts[i], starts[i + 1], !part.at_home}; };
    const auto is_large = [&](index_t i) {
      return child(i).size() > std::max<index_t>(part.size() / (4 * index_t{threads}), 1 << 16);
    };
    parallel_for(threads, bucket_of.buckets, [&](index_t bucket) {
      if (!is_large(bucket)) sort_on_one_thread(child(bucket));
    });
    for (index_t bucket = 0; bucket < bucket_of.buckets; ++bucket) {
      if (is_large(bucket)) sort_on_threads(child(bucket), all_shares);
    }
  }

  records<Key> home_;
  records<Key> spare_;
  index_t payload_size_;
  Code code_;
};

}  // namespace stridewise::detail::cpu
