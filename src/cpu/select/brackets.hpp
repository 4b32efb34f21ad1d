#pragma once

#include "core/numbers/key_order.hpp"
#include "cpu/select/lane_reader.hpp"
#include "cpu/sort/workers.hpp"
#include "cpu/tuning.hpp"

#include <span>

namespace stridewise::detail::cpu {

/// A quantile may need two keys.
inline constexpr index_t most_places = 2 * tuning::most_quantiles;

/// The sample that costs least, together with so many `brackets`.
index_t samples_for(index_t length, index_t brackets);

/// How many keys a bracket holds at most, unless the sample misleads.
index_t room_for_bracket(index_t length, index_t samples);

/// Floyd and Rivest's selection from a long lane of 32- or 64-bit keys. A sample gives a bracket of
/// codes round each place. One pass counts the keys between the brackets and keeps those within
/// them, among which a quickselect then finds the places.
template <class Key>
class bracket_search {
 public:
  /// The first worker's buffer has room for `capacity` codes, twice. If the brackets hold more,
  /// they take several passes.
  bracket_search(const lane_reader<Key>& lane, const key_order<Key>& order, worker_set workers,
                 index_t capacity)
      : lane_(&lane), order_(order), workers_(workers), capacity_(capacity) {}

  /// Writes what `encode` gives for the keys at `places`, which ascend. There are no more `samples`
  /// than the capacity, or than keys. The `margin` changes only the time.
  void find(std::span<const index_t> places, Key* found, index_t samples,
            double margin = tuning::bracket_margin) const;

 private:
  struct bracket;
  struct buckets;

  /// Counts the keys of each bucket, and keeps those of some. Returns how many those are.
  index_t distribute(buckets& into) const;
  void find_in(buckets& around, std::span<const index_t> places, Key* found) const;
  Key bisect(index_t place) const;

  const lane_reader<Key>* lane_;
  key_order<Key> order_;
  worker_set workers_;
  index_t capacity_;
};

}  // namespace stridewise::detail::cpu
