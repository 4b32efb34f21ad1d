#pragma once

#include "core/jobs.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/sort/column.hpp"
#include "cpu/sort/counting.hpp"
#include "cpu/sort/distribution.hpp"
#include "cpu/sort/tags.hpp"
#include "cpu/sort/team.hpp"
#include "cpu/sort/words.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>

namespace stridewise::detail::cpu {

/// Sorts ranges of a lane into `home`. One thread sorts a short range within its buffer. A long one
/// is distributed over buckets, which are such short ranges.
template <class Key>
class range_sorter {
 public:
  /// `home` may change between calls. Only lanes beyond `tuning::longest_tagged` need `spare`.
  range_sorter(const sort_job& job, const records& home, const spare_room& spare)
      : home_(&home),
        spare_(spare),
        code_(job.order.as<Key>(), job.stable),
        stable_(job.stable),
        keys_wanted_(job.keys_out.present()) {}

  /// Each column of `from` is that of `home`, or else is only read. Payloads may be positions only
  /// if the range begins the lane.
  void sort(const records& from, interval range, team all) const {
    const index_t size = range.size();
    const team workers = all.enough_for(size);
    if (size <= 1 || (size >= tuning::shortest_checked &&
                      all_neighbours(from, range, workers, std::less_equal{}))) {
      return copy_home(from, range, workers);
    }
    if constexpr (narrow) {
      if (!stable_ && counting_sort<Key>::suits(size)) {
        return counting_sort<Key>::sort(keys_of(from, range), keys_of(*home_, range), size, code_,
                                        workers);
      }
    }
    if (workers.size == 1 && fits_buffer(size)) return sort_short(from, range, workers);
    if (all_neighbours(from, range, workers, std::greater{})) return reverse(from, range, workers);
    sort_by_buckets(from, range, workers);
  }

 private:
  using word = word_for<Key>;
  static constexpr bool narrow = sizeof(Key) < sizeof(word);

  static Key* keys_of(const records& place, interval range) {
    return reinterpret_cast<Key*>(place.keys.first) + range.begin;
  }

  bool fits_buffer(index_t size) const {
    constexpr index_t words = team::buffer_bytes_for(tuning::longest_tagged) / sizeof(word);
    return size <= (stable_ || narrow ? tuning::longest_tagged : words);
  }

  /// Whether `compare` holds for the codes of each key and the next.
  template <class Compare>
  bool all_neighbours(const records& from, interval range, team workers, Compare compare) const {
    std::atomic<bool> holds = true;
    const auto check = [&](team, index_t begin, index_t end) {
      std::array<word, tuning::block + 1> codes;
      for (index_t first = begin; first < end && holds; first += tuning::block) {
        const index_t count = std::min(tuning::block, end - first);
        code_.encode(keys_of(from, range) + first, codes.data(), count + 1);
        word misses = 0;
        with_wide_vectors([&] {
          for (index_t i = 0; i < count; ++i) misses += compare(codes[i], codes[i + 1]) ? 0 : 1;
        });
        if (misses > 0) holds.store(false, std::memory_order_relaxed);
      }
    };
    // A glance settles most cases, without waking the threads.
    check(workers, 0, 8);
    if (holds) workers.share(range.size() - 1, check);
    return holds;
  }

  void copy_home(const records& from, interval range, team workers) const {
    workers.share(range.size(), [&](team, index_t begin, index_t end) {
      const interval own{range.begin + begin, range.begin + end};
      if (keys_wanted_) copy_elements(from.keys, home_->keys, own);
      copy_elements(from.payloads, home_->payloads, own);
    });
  }

  void reverse(const records& from, interval range, team workers) const {
    const records& to = spare_.chunks;
    workers.share(range.size(), [&](team, index_t begin, index_t end) {
      const auto source = [last = range.end - 1 - begin](index_t i) { return last - i; };
      const auto target = onwards_from(range.begin + begin);
      if (keys_wanted_) move_elements(from.keys, source, to.keys, target, end - begin);
      move_elements(from.payloads, source, to.payloads, target, end - begin);
    });
    copy_home(to, range, workers);
  }

  void sort_short(const records& from, interval range, team worker) const {
    if (!stable_) return sort_keys_alone(keys_of(from, range), range, worker);
    sort_by_tags(range, worker, [&](column records::* which, std::byte* buffer) -> column {
      const column source = from.*which;
      if (source.first == nullptr) return source;
      if (source.first != (home_->*which).first)
        return {source.at(range.begin), source.element_size};
      std::memcpy(buffer, source.at(range.begin), range.size() * source.element_size);
      return {buffer, source.element_size};
    });
  }

  void sort_keys_alone(const Key* keys, interval range, team worker) const {
    Key* const sorted = keys_of(*home_, range);
    word* const spare = worker.buffer<word>();
    word* codes = spare + range.size();
    if constexpr (!narrow) codes = sorted;
    code_.encode(keys, codes, range.size());
    sort_words(codes, spare, range.size());
    code_.decode(codes, sorted, range.size());
  }

  /// `fetch(which, buffer)` gives a column of the range alone, anywhere but at home.
  template <class Fetch>
  void sort_by_tags(interval range, team worker, const Fetch& fetch) const {
    auto* const tag_room = worker.buffer<std::uint32_t>();
    auto* const column_room = reinterpret_cast<std::byte*>(tag_room + 2 * range.size());
    const column keys = fetch(&records::keys, column_room);
    const tag_sort<Key> tags{reinterpret_cast<const Key*>(keys.first), range.size(), code_,
                             tag_room};
    const auto target = onwards_from(range.begin);
    if (keys_wanted_) move_elements(keys, tags.positions(), home_->keys, target, range.size());
    move_elements(fetch(&records::payloads, column_room), tags.positions(), home_->payloads, target,
                  range.size());
  }

  void sort_by_buckets(const records& from, interval range, team workers) const {
    const distribution spread{from, range, code_, spare_, workers};
    const auto size_of = [&](index_t bucket) { return spread.place_of(bucket).size(); };
    const auto for_each_bucket = [&](const auto& f) {
      const auto is_large = [&](index_t i) { return workers.needs_all(size_of(i), range.size()); };
      workers.take_turns(spread.buckets(), [&](team own, index_t i) {
        if (!is_large(i)) f(i, own);
      });
      for (index_t i = 0; i < spread.buckets(); ++i) {
        if (is_large(i)) f(i, workers);
      }
    };

    // A bucket that is still long needs the spare room, which is free once all have left it.
    std::atomic<bool> any_long = false;
    for_each_bucket([&](index_t bucket, team own) {
      if (own.size == 1 && fits_buffer(size_of(bucket))) return sort_bucket(spread, bucket, own);
      any_long = true;
      for (const auto which : {&records::keys, &records::payloads}) {
        spread.collect(bucket, which, (home_->*which).at(spread.place_of(bucket).begin), own);
      }
    });
    if (!any_long) return;
    for_each_bucket([&](index_t bucket, team own) {
      if (own.size > 1 || !fits_buffer(size_of(bucket))) sort(*home_, spread.place_of(bucket), own);
    });
  }

  void sort_bucket(const distribution& spread, index_t bucket, team worker) const {
    const interval range = spread.place_of(bucket);
    if (range.size() == 0) return;
    const auto fetch = [&](column records::* which, std::byte* to) -> column {
      spread.collect(bucket, which, to, worker);
      return {to, (home_->*which).element_size};
    };
    if (stable_) return sort_by_tags(range, worker, fetch);
    fetch(&records::keys, home_->keys.at(range.begin));
    sort_keys_alone(keys_of(*home_, range), range, worker);
  }

  const records* home_;
  spare_room spare_;
  coder<Key> code_;
  bool stable_;
  bool keys_wanted_;
};

}  // namespace stridewise::detail::cpu
