#include "cpu/sort/distribution.hpp"

#include "core/jobs.hpp"
#include "cpu/sort/words.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <random>
#include <span>

namespace stridewise::detail::cpu {
namespace {

constexpr index_t buffer_bytes = team::buffer_bytes_for(tuning::longest_tagged);
static_assert(2 * tuning::most_buckets * tuning::samples_per_bucket * 8 <= buffer_bytes);
static_assert(tuning::longest_chunk * index_t{sizeof(seat)} <= buffer_bytes);
static_assert(tuning::longest_chunk <= std::numeric_limits<std::uint16_t>::max());
// The marks of the shortest chunk must fit beside it.
static_assert((tuning::most_buckets + 2) * spare_room::keys_per_mark <=
              std::min(tuning::longest_chunk / 2, elements_per_thread));

/// The sorted codes of one key from each of many equal stretches.
template <class Key, class Word>
std::span<const Word> draw_sample(std::span<const Key> keys, const coder<Key>& code, Word* buffer) {
  const index_t buckets =
      std::clamp<index_t>(std::ssize(keys) / tuning::keys_per_bucket, 4, tuning::most_buckets);
  const index_t count = buckets * tuning::samples_per_bucket;
  const index_t step = std::ssize(keys) / count;
  // No input can be built to mislead a sample that nobody knows. The result does not depend on it.
  std::minstd_rand random(std::chrono::steady_clock::now().time_since_epoch().count());
  for (index_t i = 0; i < count; ++i) {
    buffer[i] = static_cast<Word>(random() % static_cast<std::uint32_t>(step));
    __builtin_prefetch(&keys[i * step + buffer[i]]);
  }
  for (index_t i = 0; i < count; ++i) buffer[i] = code(keys[i * step + buffer[i]]);
  sort_words(buffer, buffer + count, count);
  return {buffer, static_cast<std::size_t>(count)};
}

void prefetch(const std::byte* first, index_t bytes) {
  for (index_t line = 0; line < bytes; line += 64) __builtin_prefetch(first + line);
}

}  // namespace

template <class Key>
distribution::distribution(const records& from, interval range, const coder<Key>& code,
                           const spare_room& spare, team workers)
    : range_(range),
      chunks_(spare.chunks),
      marks_(spare.marks + range.begin / spare_room::keys_per_mark) {
  using word = word_for<Key>;
  const auto* const keys = reinterpret_cast<const Key*>(from.keys.first);
  const std::span all{keys + range.begin, keys + range.end};
  const classifier<word> table{draw_sample(all, code, workers.buffer<word>())};
  buckets_ = table.buckets();
  chunk_count_ = divide_up(std::ssize(all), tuning::longest_chunk * workers.size) * workers.size;
  chunk_size_ = divide_up(std::ssize(all), chunk_count_);

  workers.take_turns(chunk_count_, [&](team own, index_t chunk) {
    group(chunk, from, code, table, own.buffer<seat>());
  });

  std::fill_n(starts_.begin(), buckets_ + 1, range.begin);
  with_wide_vectors([&] {
    for (index_t chunk = 0; chunk < chunk_count_; ++chunk) {
      const std::uint16_t* const marks = marks_of(chunk);
      for (index_t bucket = 0, last = buckets_; bucket <= last; ++bucket)
        starts_[bucket] += marks[bucket];
    }
  });
}

template <class Key>
void distribution::group(index_t chunk, const records& from, const coder<Key>& code,
                         const classifier<word_for<Key>>& table, seat* seats) const {
  const index_t begin = chunk_begin(chunk);
  const index_t size = chunk_begin(chunk + 1) - begin;
  const auto* const keys = reinterpret_cast<const Key*>(from.keys.first) + begin;
  std::array<seat, tuning::most_buckets> next_seats;
  for (seat bucket = 0; bucket < buckets_; ++bucket) next_seats[bucket] = bucket << 16;
  alignas(64) std::array<word_for<Key>, tuning::block> codes;
  for (index_t first = 0; first < size; first += tuning::block) {
    const index_t count = std::min(tuning::block, size - first);
    prefetch_next_page(keys + first, tuning::block * sizeof(Key));
    code.encode(keys + first, codes.data(), count);
    table.classify(codes.data(), seats + first, count, next_seats.data());
  }

  std::uint16_t* const marks = marks_of(chunk);
  marks[0] = 0;
  for (index_t bucket = 0; bucket < buckets_; ++bucket) {
    marks[bucket + 1] = static_cast<std::uint16_t>(marks[bucket] + next_seats[bucket]);
  }
  const auto target = [=](index_t i) -> index_t {
    return static_cast<std::uint16_t>(marks[seats[i] >> 16] + seats[i]);
  };
  for (const auto which : {&records::keys, &records::payloads}) {
    const column to = chunks_.*which;
    move_elements<true>(from.*which, onwards_from(begin), {to.at(begin), to.element_size}, target,
                        size);
  }
}

void distribution::collect(index_t bucket, column records::* which, std::byte* to,
                           team workers) const {
  const column from = chunks_.*which;
  if (from.element_size == 0) return;
  const auto piece = [&](index_t chunk) {
    const std::uint16_t* const marks = marks_of(chunk) + bucket;
    return std::span{from.at(chunk_begin(chunk) + marks[0]),
                     from.at(chunk_begin(chunk) + marks[1])};
  };
  workers.share(chunk_count_, [&](team, index_t begin, index_t end) {
    std::byte* next = to;
    for (index_t chunk = 0; chunk < begin; ++chunk) next += piece(chunk).size();
    for (index_t chunk = begin; chunk < end; ++chunk) {
      if (chunk + tuning::pieces_ahead < end) {
        const std::span later = piece(chunk + tuning::pieces_ahead);
        prefetch(later.data(), std::min<index_t>(std::ssize(later) + 63, 1024));
      }
      next = std::ranges::copy(piece(chunk), next).out;
    }
  });
}

template distribution::distribution(const records&, interval, const coder<std::uint8_t>&,
                                    const spare_room&, team);
template distribution::distribution(const records&, interval, const coder<std::uint16_t>&,
                                    const spare_room&, team);
template distribution::distribution(const records&, interval, const coder<std::uint32_t>&,
                                    const spare_room&, team);
template distribution::distribution(const records&, interval, const coder<std::uint64_t>&,
                                    const spare_room&, team);

}  // namespace stridewise::detail::cpu
