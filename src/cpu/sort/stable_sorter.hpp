#pragma once

#include "cpu/sort/classifier.hpp"
#include "cpu/sort/distribution.hpp"
#include "cpu/sort/multiway_merge.hpp"
#include "cpu/sort/natural_runs.hpp"
#include "cpu/sort/reversal.hpp"
#include "cpu/sort/sample.hpp"
#include "cpu/sort/tags.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace stridewise::detail::cpu {

/// Whether a job gets the spare room and buffers to merge runs in.
inline bool may_merge(const sort_job& job) {
  return job.stable && job.shape.length >= tuning::shortest_checked;
}

/// Sorts keys and their payloads, and keeps ties in input order.
template <class Key>
class stable_sorter {
 public:
  /// The result goes to `home`, which may change between calls.
  stable_sorter(const sort_job& job, const records& home, const spare_room& spare)
      : home_(&home),
        spare_(spare),
        code_(job.order.as<Key>(), true),
        keys_wanted_(job.keys_out.present()) {}

  /// Each column of `from` is that of `home`, or else is only read. Payloads may be positions only
  /// if the range begins the lane.
  void sort(const records& from, index_range range, worker_set all) const {
    const worker_set workers = all.enough_for(range.size());
    if (range.size() <= 1) return copy_home(from, range, workers);
    if (range.size() >= tuning::shortest_checked && sort_by_runs(from, range, workers)) return;
    if (range.size() <= tuning::longest_tagged) {
      sort_by_tags(range, workers, [&](column records::* which, std::byte* buffer) {
        return away_from_home(from.*which, home_->*which, range, buffer);
      });
    } else {
      sort_by_buckets(from, range, workers).finish([&](index_range place, worker_set own) {
        sort(*home_, place, own);
      });
    }
  }

 private:
  using word = code_for<Key>;

  void copy_home(const records& from, index_range range, worker_set workers) const {
    if (keys_wanted_) copy_elements(from.keys, home_->keys, range, workers);
    copy_elements(from.payloads, home_->payloads, range, workers);
  }

  /// A natural merge sort. Returns false, with nothing written, unless the keys are in a few runs.
  /// It is not inlined, so that its tables leave the stack before any other method's recursion.
  [[gnu::noinline]] bool sort_by_runs(const records& from, index_range range,
                                      worker_set workers) const {
    const natural_runs found{reinterpret_cast<const Key*>(from.keys.first), range, code_, workers};
    const std::span stretches = found.stretches();
    if (stretches.empty()) return false;
    if (stretches.size() == 1) {
      const bool is_sorted = stretches.front().keys == stretch::trend::rising;
      if (!is_sorted) {
        stable_reversal{from, range, code_, wanted_of(spare_.chunks)}.run(
            stretches.front().falls_with_ties, workers);
      }
      copy_home(is_sorted ? from : spare_.chunks, range, workers);
      return true;
    }
    std::array<sorted_run, tuning::most_runs> runs;
    std::ranges::transform(stretches, runs.begin(), [&](const stretch& part) {
      return sorted_run{prepare_run(from, part, workers.enough_for(part.range.size())), part.range};
    });
    merge_runs(std::span{runs}.first(stretches.size()), code_, wanted_of(*home_), workers);
    return true;
  }

  /// Returns where the records of a stretch lie in order, and out of the way of a merge.
  records prepare_run(const records& from, const stretch& part, worker_set workers) const {
    const records& spare = spare_.chunks;
    if (part.keys == stretch::trend::falling) {
      stable_reversal{from, part.range, code_, spare}.run(part.falls_with_ties, workers);
      return spare;
    }
    records run = from;
    if (part.keys == stretch::trend::unsorted) {
      stable_sorter with_keys = *this;
      with_keys.keys_wanted_ = true;
      with_keys.copy_home(from, part.range, workers);
      with_keys.sort(*home_, part.range, workers);
      run = *home_;
    }
    const auto move_aside = [&](column records::* which) {
      if ((run.*which).first != (home_->*which).first) return;
      copy_elements(run.*which, spare.*which, part.range, workers);
      run.*which = spare.*which;
    };
    if (keys_wanted_) move_aside(&records::keys);
    move_aside(&records::payloads);
    return run;
  }

  /// The columns that a caller gets.
  records wanted_of(const records& all) const {
    return {keys_wanted_ ? all.keys : column{}, all.payloads};
  }

  static column away_from_home(column from, column home, index_range range, std::byte* buffer) {
    if (from.first == nullptr) return from;
    if (from.first != home.first) return from.after(range.begin);
    std::copy(from.at(range.begin), from.at(range.end), buffer);
    return {buffer, from.element_size};
  }

  /// `fetch(which, buffer)` gives a column of the range alone, anywhere but at home.
  template <class Fetch>
  void sort_by_tags(index_range range, worker_set worker, const Fetch& fetch) const {
    const index_t size = range.size();
    auto* const tag_room = worker.buffer<std::uint32_t>();
    auto* const column_room = reinterpret_cast<std::byte*>(tag_room + 2 * size);
    const column keys = fetch(&records::keys, column_room);
    const tag_sort<Key> tags{keys.as<Key>({0, size}).data(), size, code_, tag_room};
    const auto target = onwards_from(range.begin);
    if (keys_wanted_) move_elements(keys, tags.positions(), home_->keys, target, size);
    const column payloads = fetch(&records::payloads, column_room);
    move_elements(payloads, tags.positions(), home_->payloads, target, size);
  }

  /// It is not inlined, so that its tables leave the stack before the recursion.
  [[gnu::noinline]] backlog sort_by_buckets(const records& from, index_range range,
                                            worker_set workers) const {
    const distribution spread = distribute(from, range, workers);
    const auto take = [&](index_t bucket, worker_set own) {
      const index_range place = spread.place_of(bucket);
      const auto fetch = [&](column records::* which, std::byte* to) -> column {
        spread.collect(bucket, which, to, own);
        return {to, (home_->*which).element_size};
      };
      if (place.size() <= tuning::longest_tagged) {
        sort_by_tags(place, own, fetch);
        return true;
      }
      fetch(&records::keys, home_->keys.at(place.begin));
      fetch(&records::payloads, home_->payloads.at(place.begin));
      return false;
    };
    return spread.drain(take);
  }

  distribution distribute(const records& from, index_range range, worker_set workers) const {
    const index_t parts = range.size() / tuning::records_per_bucket;
    const classifier<word> table{
        find_quantiles<Key>(from.keys.as<Key>(range), parts, code_, workers)};
    return {range, table.buckets(), spare_, workers,
            [&](index_range chunk, std::uint16_t* marks, worker_set own) {
              group(from, chunk, table, own.buffer<seat>(), marks);
            }};
  }

  void group(const records& from, index_range chunk, const classifier<word>& table, seat* seats,
             std::uint16_t* marks) const {
    const Key* const keys = from.keys.as<Key>(chunk).data();
    std::array<seat, tuning::most_buckets> next_seats;
    for (seat bucket = 0; bucket < table.buckets(); ++bucket) next_seats[bucket] = bucket << 16;
    alignas(64) std::array<word, tuning::block> codes;
    for (index_t first = 0; first < chunk.size(); first += tuning::block) {
      const index_t count = std::min(tuning::block, chunk.size() - first);
      prefetch_next_page(keys + first, tuning::block * sizeof(Key));
      code_.encode(keys + first, codes.data(), count);
      table.classify(codes.data(), seats + first, count, next_seats.data());
    }

    marks[0] = 0;
    for (index_t bucket = 0; bucket < table.buckets(); ++bucket) {
      marks[bucket + 1] = static_cast<std::uint16_t>(marks[bucket] + next_seats[bucket]);
    }
    for (const auto which : {&records::keys, &records::payloads}) {
      move_elements<true>(from.*which, onwards_from(chunk.begin),
                          (spare_.chunks.*which).after(chunk.begin), places_of(seats, marks),
                          chunk.size());
    }
  }

  const records* home_;
  spare_room spare_;
  coder<Key> code_;
  bool keys_wanted_;
};

}  // namespace stridewise::detail::cpu
