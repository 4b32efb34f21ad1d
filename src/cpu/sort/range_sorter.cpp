#include "cpu/sort/range_sorter.hpp"

#include "cpu/sort/classifier.hpp"
#include "cpu/sort/counting.hpp"
#include "cpu/sort/tags.hpp"
#include "cpu/sort/words.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <random>
#include <span>
#include <utility>

namespace stridewise::detail::cpu {
namespace {

constexpr index_t most_samples = tuning::most_buckets * tuning::samples_per_bucket;
static_assert(2 * most_samples * 8 <= team::buffer_bytes_for(tuning::longest_tagged));

/// The sorted codes of one key from each of many equal stretches.
template <class Key, class Word>
std::span<const Word> draw_sample(const Key* keys, index_t size, const coder<Key>& code,
                                  Word* buffer) {
  const index_t buckets =
      std::clamp<index_t>(size / tuning::keys_per_bucket, 4, tuning::most_buckets);
  const index_t count = buckets * tuning::samples_per_bucket;
  const index_t stretch = size / count;
  // No input can be built to mislead a sample that nobody knows. The result does not depend on it.
  std::minstd_rand random(std::chrono::steady_clock::now().time_since_epoch().count());
  for (index_t i = 0; i < count; ++i) {
    buffer[i] = code(keys[i * stretch + static_cast<index_t>(random()) % stretch]);
  }
  sort_words(buffer, buffer + count, count);
  return {buffer, static_cast<std::size_t>(count)};
}

/// Calls `f(first, count, buckets)` for each block of the keys [`begin`, `end`).
template <class Key, class Word, class Function>
void classify_blocks(const Key* keys, index_t begin, index_t end, const coder<Key>& code,
                     const classifier<Word>& table, const Function& f) {
  alignas(64) std::array<Word, tuning::block> codes;
  alignas(64) std::array<std::uint32_t, tuning::block> buckets;
  for (index_t first = begin; first < end; first += tuning::block) {
    const index_t count = std::min(tuning::block, end - first);
    prefetch_next_page(keys + first, tuning::block * sizeof(Key));
    code.encode(keys + first, codes.data(), count);
    table.classify(codes.data(), buckets.data(), count);
    f(first, count, buckets.data());
  }
}

}  // namespace

template <class Key>
range_sorter<Key>::range_sorter(const sort_job& job, const lane_places& places)
    : places_(&places),
      code_(job.order.as<Key>(), job.stable),
      stable_(job.stable),
      keys_wanted_(job.keys_out.present()) {}

template <class Key>
void range_sorter<Key>::sort(range part, team all) const {
  const index_t size = part.size();
  const team workers = all.enough_for(size);
  if (size <= 1) return bring_home(part, workers);
  if (size >= tuning::shortest_checked) {
    if (all_neighbours(part, workers, std::less_equal{})) return bring_home(part, workers);
    if (all_neighbours(part, workers, std::greater{})) return reverse(part, workers);
  }
  constexpr bool narrow = sizeof(Key) < sizeof(word);
  if constexpr (narrow) {
    if (!stable_ && counting_sort<Key>::suits(size)) {
      return counting_sort<Key>::sort(part.keys(), part.in(places_->home).keys(), size, code_,
                                      workers);
    }
  }
  const index_t longest = stable_ || narrow ? tuning::longest_tagged : tuning::longest_quicksort;
  if (workers.size > 1 || size > longest) return sort_by_buckets(part, workers);
  stable_ ? sort_by_tags(part, workers) : sort_keys_alone(part, workers);
}

/// Whether `compare` holds for the codes of each key and the next.
template <class Key>
template <class Compare>
bool range_sorter<Key>::all_neighbours(range part, team workers, Compare compare) const {
  std::atomic<bool> holds = true;
  const auto check = [&](team, index_t begin, index_t end) {
    std::array<word, tuning::block + 1> codes;
    for (index_t first = begin; first < end && holds; first += tuning::block) {
      const index_t count = std::min(tuning::block, end - first);
      code_.encode(part.keys() + first, codes.data(), count + 1);
      with_wide_vectors([&] {
        word misses = 0;
        for (index_t i = 0; i < count; ++i) misses += compare(codes[i], codes[i + 1]) ? 0 : 1;
        if (misses > 0) holds.store(false, std::memory_order_relaxed);
      });
    }
  };
  // A glance settles most cases, without waking the threads.
  check(workers, 0, 8);
  if (holds) workers.share(part.size() - 1, check);
  return holds;
}

template <class Key>
void range_sorter<Key>::bring_home(range part, team workers) const {
  const records& from = *part.place;
  const records& to = places_->home;
  workers.share(part.size(), [&](team, index_t begin, index_t end) {
    if (keys_wanted_) copy_elements(from.keys, to.keys, part.begin + begin, part.begin + end);
    copy_elements(from.payloads, to.payloads, part.begin + begin, part.begin + end);
  });
}

template <class Key>
void range_sorter<Key>::reverse(range part, team workers) const {
  const records& from = *part.place;
  const records& to = *opposite(part).place;
  workers.share(part.size(), [&](team, index_t begin, index_t end) {
    const auto source = [last = part.end - 1 - begin](index_t i) { return last - i; };
    const auto target = onwards_from(part.begin + begin);
    if (keys_wanted_) move_elements(from.keys, source, to.keys, target, end - begin);
    move_elements(from.payloads, source, to.payloads, target, end - begin);
  });
  bring_home(opposite(part), workers);
}

template <class Key>
void range_sorter<Key>::sort_keys_alone(range part, team worker) const {
  const index_t size = part.size();
  Key* const home = part.in(places_->home).keys();
  word* codes = worker.buffer<word>();
  word* spare = codes + size;
  if constexpr (sizeof(Key) == sizeof(word)) {
    codes = home;
    spare = part.in(places_->spare).keys();
  }
  code_.encode(part.keys(), codes, size);
  sort_words(codes, spare, size);
  code_.decode(codes, home, size);
}

template <class Key>
void range_sorter<Key>::sort_by_tags(range part, team worker) const {
  const tag_sort<Key> tags{part.keys(), part.size(), code_, worker.buffer<std::uint32_t>()};
  const auto source = [position = tags.positions(), begin = part.begin](index_t rank) {
    return begin + position(rank);
  };
  const auto gather = [&](column records::* which) {
    const column from = part.place->*which;
    const column home = places_->home.*which;
    const column to = from.first == home.first ? places_->spare.*which : home;
    move_elements(from, source, to, onwards_from(part.begin), part.size());
    copy_elements(to, home, part.begin, part.end);
  };
  if (keys_wanted_) gather(&records::keys);
  gather(&records::payloads);
}

template <class Key>
void range_sorter<Key>::sort_by_buckets(range part, team workers) const {
  bucket_starts starts;
  const index_t buckets = distribute(part, workers, starts);
  const auto bucket = [&](index_t i) {
    return range{opposite(part).place, starts[i], starts[i + 1]};
  };
  const auto is_large = [&](index_t i) { return workers.needs_all(bucket(i).size(), part.size()); };
  workers.take_turns(buckets, [&](team own, index_t i) {
    if (!is_large(i)) sort(bucket(i), own);
  });
  for (index_t i = 0; i < buckets; ++i) {
    if (is_large(i)) sort(bucket(i), workers);
  }
}

/// Moves the records to their buckets in the opposite place, and returns how many there are. It is
/// not inlined, so that its tables leave the stack before the recursion.
template <class Key>
[[gnu::noinline]] index_t range_sorter<Key>::distribute(range part, team workers,
                                                        bucket_starts& starts) const {
  const Key* const keys = part.keys();
  const classifier<word> table{draw_sample(keys, part.size(), code_, workers.buffer<word>())};

  workers.share(part.size(), [&](team own, index_t begin, index_t end) {
    index_t* const counts = own.buffer<index_t>();
    std::fill_n(counts, table.buckets(), 0);
    classify_blocks(keys, begin, end, code_, table,
                    [=](index_t, index_t count, const std::uint32_t* buckets) {
#pragma GCC unroll 4
                      for (index_t i = 0; i < count; ++i) ++counts[buckets[i]];
                    });
  });

  index_t next = part.begin;
  for (index_t bucket = 0; bucket < table.buckets(); ++bucket) {
    starts[bucket] = next;
    for (int member = 0; member < workers.size; ++member) {
      next += std::exchange(workers.buffer<index_t>(member)[bucket], next);
    }
  }
  starts[table.buckets()] = next;

  const records& from = *part.place;
  const records& to = *opposite(part).place;
  workers.share(part.size(), [&](team own, index_t begin, index_t end) {
    index_t* const cursors = own.buffer<index_t>();
    classify_blocks(keys, begin, end, code_, table,
                    [&](index_t first, index_t count, const std::uint32_t* buckets) {
                      std::array<index_t, tuning::block> targets;
                      const auto claim = [cursors, buckets, kept = targets.data()](index_t i) {
                        return kept[i] = cursors[buckets[i]]++;
                      };
                      const auto claimed = [kept = targets.data()](index_t i) { return kept[i]; };
                      const auto source = onwards_from(part.begin + first);
                      move_elements<true>(from.keys, source, {to.keys.first, sizeof(Key)}, claim,
                                          count);
                      move_elements<true>(from.payloads, source, to.payloads, claimed, count);
                    });
  });
  return table.buckets();
}

template class range_sorter<std::uint8_t>;
template class range_sorter<std::uint16_t>;
template class range_sorter<std::uint32_t>;
template class range_sorter<std::uint64_t>;

}  // namespace stridewise::detail::cpu
