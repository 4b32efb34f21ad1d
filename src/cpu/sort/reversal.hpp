#pragma once

#include "cpu/sort/coder.hpp"
#include "cpu/sort/column.hpp"
#include "cpu/sort/presorted.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace stridewise::detail::cpu {

/// Sorts a run of falling keys stably: it reverses the groups of equal keys, but no group itself.
template <class Key>
class stable_reversal {
 public:
  /// A column of `to` whose elements have no size is left out.
  stable_reversal(const records& from, index_range range, const coder<Key>& code, const records& to)
      : from_(from), to_(to), range_(range), code_(code) {}

  void run(bool has_ties, worker_set workers) const {
    workers.for_each_range(range_.size(), [&](worker_set, index_t begin, index_t end) {
      const index_t last = range_.begin + end;
      if (!has_ties) return mirror({range_.begin + begin, last});
      for (index_t first = range_.begin + begin; first < last; first += tuning::block) {
        move_block({first, std::min(first + tuning::block, last)});
      }
    });
  }

 private:
  const Key* keys() const { return reinterpret_cast<const Key*>(from_.keys.first); }
  index_t mirror_of(index_t position) const { return range_.begin + range_.end - 1 - position; }

  template <class Source, class Target>
  void move(Source source, Target target, index_t count) const {
    move_elements(from_.keys, source, to_.keys, target, count);
    move_elements(from_.payloads, source, to_.payloads, target, count);
  }

  /// It writes forwards, which is quicker than reading forwards.
  void mirror(index_range part) const {
    const index_t last = part.end - 1;
    move([last](index_t i) { return last - i; }, onwards_from(mirror_of(last)), part.size());
  }

  void move_block(index_range block) const {
    const index_t begin = std::max(block.begin, range_.begin + 1);
    const index_t end = std::min(block.end + 1, range_.end);
    if (first_break(keys(), begin, end, code_, std::greater{}) == end) return mirror(block);
    std::array<index_t, tuning::block> targets;
    find_targets(block, targets.data());
    move(onwards_from(block.begin), [&targets](index_t i) { return targets[i]; }, block.size());
  }

  /// How many of the `most` keys on one side of `position` tie with it. `side` is 1 or -1.
  index_t ties_beside(index_t position, index_t side, index_t most) const {
    const auto ties = [&, own = code_(keys()[position])](index_t i) {
      return code_(keys()[position + side * (i + 1)]) == own;
    };
    // Most groups are short, and far keys are not in the cache.
    index_t reach = 1;
    while (reach <= most && ties(reach - 1)) reach *= 2;
    return index_range{reach / 2, std::min(reach - 1, most)}.partition_point(ties);
  }

  /// A record goes to its mirror image, moved on by the ties before it and back by those after it.
  void find_targets(index_range block, index_t* targets) const {
    std::array<code_for<Key>, tuning::block> codes{};
    const index_t last = block.size() - 1;
    code_.encode(keys() + block.begin, codes.data(), block.size());
    // A mask, since a compiler may turn a choice into a branch that nothing predicts.
    const auto if_tied = [&](index_t i) { return -index_t{codes[i] == codes[i + 1]}; };

    const index_t top = mirror_of(block.begin);
    index_t before = ties_beside(block.begin, -1, block.begin - range_.begin);
    targets[0] = top + before;
    for (index_t i = 1; i <= last; ++i) {
      before = (before + 1) & if_tied(i - 1);
      targets[i] = top - i + before;
    }
    index_t after = ties_beside(block.end - 1, 1, range_.end - block.end);
    targets[last] -= after;
    for (index_t i = last - 1; i >= 0; --i) {
      after = (after + 1) & if_tied(i);
      targets[i] -= after;
    }
  }

  records from_;
  records to_;
  index_range range_;
  coder<Key> code_;
};

}  // namespace stridewise::detail::cpu
