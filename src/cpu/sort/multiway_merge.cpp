// Each worker gets an equal part of the result, and makes it in pieces that fit its cache.

#include "cpu/sort/multiway_merge.hpp"

#include "cpu/sort/merge_two.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <utility>

namespace stridewise::detail::cpu {
namespace {

/// Copies a part of `from` to the start of `to`.
void copy_part(column from, index_range part, column to) {
  if (to.element_size == 0) return;
  if (from.first != nullptr) {
    std::copy(from.at(part.begin), from.at(part.end), to.first);
  } else {
    move_elements(from, onwards_from(part.begin), to, onwards_from(0), part.size());
  }
}

template <class Key>
class multiway_merge {
 public:
  multiway_merge(std::span<const sorted_run> runs, const coder<Key>& code, const records& to)
      : runs_(runs),
        count_(std::ssize(runs)),
        whole_{runs.front().range.begin, runs.back().range.end},
        code_(code),
        to_(to) {}

  void run(worker_set workers) const {
    workers.for_each_range(whole_.size(), [&](worker_set own, index_t begin, index_t end) {
      cut done = cut_at_rank(begin);
      const cut last = cut_at_rank(end);
      while (rank_of(done) < rank_of(last) && is_within(done, last)) {
        const cut next = end_of_piece(done, last);
        has_long_streaks(done, next) ? copy_streaks(done, next)
                                     : merge_piece(done, next, own.buffer<item>());
        done = next;
      }
    });
  }

 private:
  using word = code_for<Key>;
  using item = merge_item<word>;
  static_assert((2 * sizeof(item) + 8) * tuning::longest_merge_piece <= merge_buffer_bytes);
  /// A position in each run, such that the records before them come first in the result.
  using cut = std::array<index_t, tuning::most_runs>;

  const Key* keys_of(index_t run) const {
    return reinterpret_cast<const Key*>(runs_[run].source.keys.first);
  }

  index_t rank_of(const cut& at) const {
    index_t rank = 0;
    for (index_t run = 0; run < count_; ++run) rank += at[run] - runs_[run].range.begin;
    return rank;
  }

  bool is_within(const cut& early, const cut& late) const {
    return std::equal(early.begin(), early.begin() + count_, late.begin(), std::less_equal{});
  }

  /// The first record in a part of `run` that comes after a record of run `own` with code `pivot`.
  index_t first_after(word pivot, index_t own, index_t run, index_range part) const {
    return part.partition_point([&, keys = keys_of(run)](index_t i) {
      return run < own ? code_(keys[i]) <= pivot : code_(keys[i]) < pivot;
    });
  }

  /// The cut from `low` to `high` that comes just after the record at `position` of run `own`.
  cut cut_after(index_t own, index_t position, const cut& low, const cut& high) const {
    const word pivot = code_(keys_of(own)[position]);
    cut found{};
    for (index_t run = 0; run < count_; ++run) {
      found[run] = run == own ? position + 1 : first_after(pivot, own, run, {low[run], high[run]});
    }
    return found;
  }

  /// Bisects the run in which the cut is least certain, until it is certain in all.
  cut cut_at_rank(index_t rank) const {
    cut low{};
    cut high{};
    for (index_t run = 0; run < count_; ++run) {
      low[run] = runs_[run].range.begin;
      high[run] = runs_[run].range.end;
    }
    while (rank_of(low) < rank && rank < rank_of(high)) {
      index_t widest = 0;
      for (index_t run = 1; run < count_; ++run) {
        if (high[run] - low[run] > high[widest] - low[widest]) widest = run;
      }
      cut middle = cut_after(widest, (low[widest] + high[widest]) / 2, low, high);
      if (rank_of(middle) <= rank) {
        low = middle;
      } else {
        --middle[widest];
        high = middle;
      }
    }
    return rank_of(low) == rank ? low : high;
  }

  /// The run whose record at `place(run)` comes first, or -1 if no run has that before `end`.
  template <class Place>
  index_t first_of(const Place& place, const cut& end) const {
    index_t first = -1;
    word least = 0;
    for (index_t run = 0; run < count_; ++run) {
      if (place(run) >= end[run]) continue;
      const word code = code_(keys_of(run)[place(run)]);
      if (first >= 0 && code >= least) continue;
      first = run;
      least = code;
    }
    return first;
  }

  /// Each run offers its next records. The piece ends with the first offer that runs out.
  cut end_of_piece(const cut& done, const cut& last) const {
    if (rank_of(last) - rank_of(done) <= tuning::longest_merge_piece) return last;
    const index_t offer = tuning::longest_merge_piece / count_;
    cut offered{};
    for (index_t run = 0; run < count_; ++run)
      offered[run] = std::min(done[run] + offer, last[run]);
    const index_t first_out = first_of([&](index_t run) { return done[run] + offer - 1; }, last);
    return cut_after(first_out, offered[first_out] - 1, done, offered);
  }

  /// Whether nearly all of a piece comes from one run.
  bool has_long_streaks(const cut& begin, const cut& end) const {
    index_t most = 0;
    for (index_t run = 0; run < count_; ++run) most = std::max(most, end[run] - begin[run]);
    const index_t others = rank_of(end) - rank_of(begin) - most;
    return others * tuning::shortest_copied_streak <= most;
  }

  /// Copies from the leading run until another would overtake it, again and again.
  void copy_streaks(cut done, const cut& end) const {
    for (index_t target = whole_.begin + rank_of(done), last = whole_.begin + rank_of(end);
         target < last;) {
      const index_t leader = first_of([&](index_t run) { return done[run]; }, end);
      const index_t rival =
          first_of([&](index_t run) { return run == leader ? end[run] : done[run]; }, end);
      index_range streak{done[leader], end[leader]};
      if (rival >= 0) {
        const word pivot = code_(keys_of(rival)[done[rival]]);
        streak.end = first_after(pivot, rival, leader, {streak.begin + 1, streak.end});
      }
      for (const auto which : {&records::keys, &records::payloads}) {
        copy_part(runs_[leader].source.*which, streak, (to_.*which).after(target));
      }
      done[leader] = streak.end;
      target += streak.size();
    }
  }

  void merge_piece(const cut& begin, const cut& end, item* buffer) const {
    const index_t size = rank_of(end) - rank_of(begin);
    const item* const merged = merge_codes(begin, end, buffer, buffer + size);
    const auto source = [merged](index_t i) { return static_cast<index_t>(merged[i].place); };
    for (const auto which : {&records::keys, &records::payloads}) {
      const column shares{reinterpret_cast<std::byte*>(buffer + 2 * size),
                          (to_.*which).element_size};
      for (index_t run = 0, place = 0; run < count_; ++run) {
        copy_part(runs_[run].source.*which, {begin[run], end[run]}, shares.after(place));
        place += end[run] - begin[run];
      }
      move_elements(shares, source, to_.*which, onwards_from(whole_.begin + rank_of(begin)), size);
    }
  }

  /// Merges the shares in pairs, back and forth between two arrays. Returns the one that ends full.
  const item* merge_codes(const cut& begin, const cut& end, item* items, item* spare) const {
    std::array<index_t, tuning::most_runs + 1> starts{};
    index_t shares = 0;
    for (index_t run = 0; run < count_; ++run) {
      if (begin[run] == end[run]) continue;
      const index_t size = end[run] - begin[run];
      write_items(keys_of(run) + begin[run], size, starts[shares], items);
      starts[shares + 1] = starts[shares] + size;
      ++shares;
    }
    for (index_t width = 1; width < shares; width *= 2) {
      const auto start = [&](index_t share) { return starts[std::min(share, shares)]; };
      for (index_t share = 0; share < shares; share += 2 * width) {
        merge_two(items + start(share), items + start(share + width),
                  items + start(share + 2 * width), spare + start(share));
      }
      std::swap(items, spare);
    }
    return items;
  }

  void write_items(const Key* keys, index_t size, index_t first, item* items) const {
    prefetch_bytes(keys + size, 0, size * sizeof(Key));
    code_.in_vectors([=](auto code) {
      item* const to = items + first;
      auto place = static_cast<word>(first);
      for (index_t i = 0, end = size; i < end; ++i) to[i] = {code(keys[i]), place++};
    });
  }

  std::span<const sorted_run> runs_;
  index_t count_;
  index_range whole_;
  coder<Key> code_;
  records to_;
};

}  // namespace

template <class Key>
void merge_runs(std::span<const sorted_run> runs, const coder<Key>& code, const records& to,
                worker_set workers) {
  multiway_merge<Key>{runs, code, to}.run(workers);
}

template void merge_runs(std::span<const sorted_run>, const coder<std::uint8_t>&, const records&,
                         worker_set);
template void merge_runs(std::span<const sorted_run>, const coder<std::uint16_t>&, const records&,
                         worker_set);
template void merge_runs(std::span<const sorted_run>, const coder<std::uint32_t>&, const records&,
                         worker_set);
template void merge_runs(std::span<const sorted_run>, const coder<std::uint64_t>&, const records&,
                         worker_set);

}  // namespace stridewise::detail::cpu
