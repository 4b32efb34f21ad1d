#include "cpu/select/brackets.hpp"

#include "cpu/select/code_range.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/sort/sample.hpp"
#include "cpu/sort/words.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

namespace stridewise::detail::cpu {
namespace {

/// How far a sample's rank is from where it is `expected`, at most. The last term is for the ends
/// of the sample, where the distribution is skewed.
index_t reach_from(double expected, index_t samples, double margin) {
  const double variance = expected * (1 - expected / static_cast<double>(samples));
  return static_cast<index_t>(margin * (std::sqrt(variance) + 2));
}

/// How many keys lie between samples that are `ranks` apart, at most.
index_t keys_between(index_t ranks, index_t length, index_t samples) {
  const double spread = tuning::bracket_margin * (std::sqrt(static_cast<double>(ranks)) + 4);
  return (ranks + static_cast<index_t>(spread)) * divide_up(length, samples);
}

}  // namespace

index_t samples_for(index_t length, index_t brackets) {
  const double root = std::cbrt(static_cast<double>(length) * static_cast<double>(brackets));
  return static_cast<index_t>(root * root / 2);
}

index_t room_for_bracket(index_t length, index_t samples) {
  const index_t reach =
      reach_from(static_cast<double>(samples) / 2, samples, tuning::bracket_margin);
  return keys_between(2 * reach + 2, length, samples);
}

/// The codes among which a place should lie.
template <class Key>
struct bracket_search<Key>::bracket {
  bracket() = default;

  bracket(std::span<const Key> sample, double fraction, double margin) {
    const index_t size = std::ssize(sample);
    const auto middle = static_cast<index_t>(fraction * static_cast<double>(size - 1));
    const index_t reach = reach_from(static_cast<double>(middle), size, margin);
    low = middle < reach ? 0 : sample[middle - reach];
    high = middle + reach >= size ? std::numeric_limits<Key>::max() : sample[middle + reach];
    const auto ranks_of = [&](Key code) -> index_range {
      const auto [first, end] = std::equal_range(sample.begin(), sample.end(), code);
      return {first - sample.begin(), end - sample.begin()};
    };
    const index_range lows = ranks_of(low);
    const index_range highs = ranks_of(high);
    low_is_frequent = lows.size() > 1;
    high_is_frequent = highs.size() > 1;
    ranks = {lows.end, highs.begin};
  }

  Key low = 0;
  Key high = 0;
  /// A frequent code is counted in a bucket of its own, and takes no room.
  bool low_is_frequent = false;
  bool high_is_frequent = false;
  index_range ranks{};  ///< Of the samples strictly between the two.
};

/// All codes, cut at the ends of some brackets.
template <class Key>
struct bracket_search<Key>::buckets {
  static constexpr index_t most = 4 * most_places + 1;

  explicit buckets(std::span<const bracket> brackets) {
    Key* end = lasts.data();
    // One below 0 is the greatest code, at which the last bucket ends anyway.
    *end++ = std::numeric_limits<Key>::max();
    for (const bracket& each : brackets) {
      *end++ = each.low - 1;
      *end++ = each.high;
      if (each.low_is_frequent) *end++ = each.low;
      if (each.high_is_frequent) *end++ = each.high - 1;
    }
    std::sort(lasts.data(), end);
    count = std::unique(lasts.data(), end) - lasts.data();
    for (index_t i = 0; i < count; ++i) {
      const auto covers = [&](const bracket& each) {
        return each.low <= lasts[i] && lasts[i] <= each.high;
      };
      is_kept[i] = !holds_one_code(i) && std::ranges::any_of(brackets, covers);
    }
  }

  bool holds_one_code(index_t bucket) const {
    return lasts[bucket] == (bucket == 0 ? 0 : lasts[bucket - 1] + 1);
  }

  index_t count;
  std::array<Key, most> lasts;
  std::array<bool, most> is_kept;
  std::array<std::atomic<index_t>, most> sizes{};
};

template <class Key>
void bracket_search<Key>::find(std::span<const index_t> places, Key* found, index_t samples,
                               double margin) const {
  const index_t length = lane_->length();
  Key* const sample = workers_.buffer<Key>();
  sort_a_sample(*lane_, length, coder<Key>{order_, false}, sample, samples);
  std::array<bracket, most_places> brackets;
  std::ranges::transform(places, brackets.begin(), [&](index_t place) {
    return bracket{{sample, sample + samples},
                   static_cast<double>(place) / static_cast<double>(length),
                   margin};
  });

  for (std::size_t first = 0, end = 0; first < places.size(); first = end) {
    // A pass takes as many brackets as fit. Neighbours may overlap.
    for (index_t ranks = 0, covered = 0; end < places.size(); ++end) {
      const index_range own = brackets[end].ranks;
      ranks += std::max<index_t>(own.end - std::max(own.begin, covered), 0);
      covered = std::max(covered, own.end);
      if (end > first && keys_between(ranks, length, samples) > capacity_) break;
    }
    buckets around{std::span{brackets}.subspan(first, end - first)};
    find_in(around, places.subspan(first, end - first), found + first);
  }
}

template <class Key>
index_t bracket_search<Key>::distribute(buckets& into) const {
  const coder<Key> code{order_, false};
  const std::span cuts = std::span{into.lasts}.first(into.count - 1);
  Key* const room = workers_.buffer<Key>();
  std::atomic<index_t> kept = 0;
  workers_.for_each_range(lane_->length(), [&](worker_set, index_t begin, index_t end) {
    alignas(cache_line) key_block<Key> codes;
    alignas(cache_line) key_block<Key> grouped;
    std::array<std::uint16_t, buckets::most + 1> marks;
    std::array<index_t, buckets::most> sizes{};
    lane_->for_each_block({begin, end}, [&](const Key* keys, index_range block) {
      code.encode(keys, codes.data(), block.size());
      group_words<Key>(codes.data(), grouped.data(), block.size(),
                       {cuts, marks.data(), lane_->is_dense() ? keys + block.size() : nullptr});
      Key* wanted = codes.data();
      for (index_t i = 0; i < into.count; ++i) {
        sizes[i] += marks[i + 1] - marks[i];
        if (into.is_kept[i])
          wanted = std::copy_n(grouped.data() + marks[i], marks[i + 1] - marks[i], wanted);
      }
      const index_t count = wanted - codes.data();
      const index_t at = kept.fetch_add(count, std::memory_order_relaxed);
      if (at + count <= capacity_) std::copy_n(codes.data(), count, room + at);
    });
    for (index_t i = 0; i < into.count; ++i) into.sizes[i] += sizes[i];
  });
  return kept;
}

template <class Key>
void bracket_search<Key>::find_in(buckets& around, std::span<const index_t> places,
                                  Key* found) const {
  const index_t kept = distribute(around);
  // The places that lie among the kept codes, counted among those, and where their answers go.
  std::array<index_t, most_places> inner_places;
  std::array<Key*, most_places> answers;
  std::size_t inner_count = 0;

  index_t bucket = 0;
  index_t before = 0;
  index_t dropped = 0;
  for (const index_t place : places) {
    for (; before + around.sizes[bucket] <= place; ++bucket) {
      before += around.sizes[bucket];
      if (!around.is_kept[bucket]) dropped += around.sizes[bucket];
    }
    if (around.is_kept[bucket] && kept <= capacity_) {
      inner_places[inner_count] = place - dropped;
      answers[inner_count++] = found++;
    } else {
      *found++ = around.holds_one_code(bucket) ? around.lasts[bucket] : bisect(place);
    }
  }

  if (inner_count == 0) return;
  std::array<Key, most_places> codes;
  Key* const room = workers_.buffer<Key>();
  select_words<Key>(room, room + capacity_, kept, {inner_places.data(), inner_count}, codes.data());
  for (std::size_t i = 0; i < inner_count; ++i) *answers[i] = codes[i];
}

/// For when the sample has misled. It reads the lane once for each bit, but needs no room.
template <class Key>
Key bracket_search<Key>::bisect(index_t place) const {
  Key low = 0;
  for (Key high = std::numeric_limits<Key>::max(); low < high;) {
    const Key middle = std::midpoint(low, high);
    if (code_range<Key>{order_, 0, middle}.count_in(*lane_, workers_) > place) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

template class bracket_search<std::uint32_t>;
template class bracket_search<std::uint64_t>;

}  // namespace stridewise::detail::cpu
