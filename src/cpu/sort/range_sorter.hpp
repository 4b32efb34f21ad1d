#pragma once

#include "core/jobs.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/sort/column.hpp"
#include "cpu/sort/team.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cpu {

struct records {
  column keys;  ///< Aligned.
  column payloads;
};

/// The three places of a lane's records. A column of `input` that is not that of `home` is only
/// read.
struct lane_places {
  records input;
  records home;  ///< Gets the result.
  records spare;
};

/// Sorts ranges of a lane. A long one is distributed over buckets, stably and by all threads, and
/// then one thread sorts each bucket within its cache.
template <class Key>
class range_sorter {
 public:
  /// `places` may change between calls.
  range_sorter(const sort_job& job, const lane_places& places);

  void operator()(index_t begin, index_t end, team workers) const {
    sort({&places_->input, begin, end}, workers);
  }

 private:
  using word = word_for<Key>;
  using bucket_starts = std::array<index_t, tuning::most_buckets + 1>;

  struct range {
    const records* place;
    index_t begin;
    index_t end;

    index_t size() const { return end - begin; }
    Key* keys() const { return reinterpret_cast<Key*>(place->keys.first) + begin; }
    range in(const records& other) const { return {&other, begin, end}; }
  };

  /// The same range in a place that is free to be written.
  range opposite(range part) const {
    return part.in(part.place == &places_->spare ? places_->home : places_->spare);
  }

  void sort(range part, team all) const;
  template <class Compare>
  bool all_neighbours(range part, team workers, Compare compare) const;
  void bring_home(range part, team workers) const;
  void reverse(range part, team workers) const;
  void sort_keys_alone(range part, team worker) const;
  void sort_by_tags(range part, team worker) const;
  void sort_by_buckets(range part, team workers) const;
  index_t distribute(range part, team workers, bucket_starts& starts) const;

  const lane_places* places_;
  coder<Key> code_;
  bool stable_;
  bool keys_wanted_;
};

extern template class range_sorter<std::uint8_t>;
extern template class range_sorter<std::uint16_t>;
extern template class range_sorter<std::uint32_t>;
extern template class range_sorter<std::uint64_t>;

}  // namespace stridewise::detail::cpu
