#pragma once

#include "core/layout/range.hpp"
#include "cpu/sort/presorted.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>

namespace stridewise::detail::cpu {

/// A part of a lane, and the order that its keys are in already.
struct stretch {
  enum class trend : std::uint8_t { rising, falling, unsorted };

  index_range range;
  trend keys;
  bool falls_with_ties = false;
};

/// Cuts a range into its long runs and the unsorted stretches between those. There are none if
/// merging would not pay, which a few glances at random keys show.
class natural_runs {
 public:
  /// The range has at least `tuning::shortest_checked` keys.
  template <class Key>
  natural_runs(const Key* lane, index_range range, const coder<Key>& code, worker_set workers) {
    using enum stretch::trend;
    const index_t most =
        range.size() > tuning::longest_tagged
            ? tuning::most_runs
            : std::min(range.size() / tuning::shortest_checked, tuning::most_runs_beside_tags);
    // Runs of half the mean length still count.
    const index_t shortest = range.size() / (2 * most);
    index_t unsorted_left = range.size() / tuning::keys_per_unsorted_key;

    for (index_t begin = range.begin; begin < range.end;) {
      stretch next = run_at(lane, {begin, range.end}, code, workers);
      if (next.range.size() < shortest && next.range.end < range.end) {
        next = {{begin, std::min(begin + shortest, range.end)}, unsorted};
      }
      begin = next.range.end;
      if (next.keys == unsorted) unsorted_left -= next.range.size();
      const bool continues = next.keys == unsorted && count_ > 0 && last().keys == unsorted;
      if (unsorted_left < 0 || (!continues && count_ == most)) {
        count_ = 0;
        return;
      }
      if (!continues) found_[count_++] = next;
      last().range.end = begin;
    }
  }

  std::span<const stretch> stretches() const { return std::span{found_}.first(count_); }

 private:
  /// The run that `rest` begins with. It is empty if it ends within a glance.
  template <class Key>
  static stretch run_at(const Key* lane, index_range rest, const coder<Key>& code,
                        worker_set workers) {
    using enum stretch::trend;
    const std::span keys{lane + rest.begin, lane + rest.end};
    const auto first = [&](index_t count) { return index_range{rest.begin, rest.begin + count}; };
    if (rest.size() <= tuning::glance) return {rest, unsorted};
    if (holds_at_a_glance(keys.data(), code, std::less_equal{})) {
      const index_t rises = run_length(keys, code, workers, std::less_equal{});
      // Equal keys may be the start of a falling run too.
      if (rises == rest.size() || code(keys[0]) != code(keys[rises - 1])) {
        return {first(rises), rising};
      }
    }
    if (!holds_at_a_glance(keys.data(), code, std::greater_equal{})) return {first(0), unsorted};
    const index_t distinct = run_length(keys, code, workers, std::greater{});
    const index_t more =
        run_length(keys.subspan(distinct - 1), code, workers, std::greater_equal{}) - 1;
    return {first(distinct + more), falling, more > 0};
  }

  stretch& last() { return found_[count_ - 1]; }

  std::array<stretch, tuning::most_runs> found_;
  index_t count_ = 0;
};

}  // namespace stridewise::detail::cpu
