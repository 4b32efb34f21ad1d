#include "core/host/copy.hpp"

#include "core/host/threads.hpp"
#include "core/host/tile.hpp"
#include "core/host/word.hpp"
#include "core/numbers/unaligned.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

namespace stridewise::detail {
namespace {

/// With its padding, a tile stays in the L2 cache of any processor.
constexpr index_t tile_bytes = 64 << 10;
/// So many rows stay in the L1 cache together, wherever they lie.
constexpr index_t few_rows = 8;
/// A gather cuts longer elements into words, so that the threads can share one.
constexpr index_t longest_whole_row = 2048;

int threads_for(const copy_job& job) {
  return detail::threads_for(job.shape.size() * job.element.bytes() / 16);
}

template <class Word>
void copy_run(const places& first, const loop& run) {
  constexpr index_t size = sizeof(Word);
  std::byte* const to = first[tiling::to];
  const std::byte* const from = first[tiling::from];
  const index_t count = run.count;
  const index_t to_stride = run.strides[tiling::to];
  const index_t from_stride = run.strides[tiling::from];
  if (to_stride == size && from_stride == size) {
    std::memcpy(to, from, count * size);
  } else if (to_stride == size && from_stride == 0) {
    const auto value = load_bytes<Word>(from);
    for (index_t i = 0; i < count; ++i) store_bytes(to + i * size, value);
  } else {
#pragma GCC unroll 4
    for (index_t i = 0; i < count; ++i)
      store_bytes(to + i * to_stride, load_bytes<Word>(from + i * from_stride));
  }
}

/// Returns an index that is out of range, or else 0.
template <class Word, class Index>
index_t gather_run(places first, loop run, indexed_axis axis, index_t /*bytes*/) {
  const auto at = [&](int part, index_t i) { return first[part] + i * run.strides[part]; };
  const bool one_index = run.strides[tiling::indices] == 0;
  for (index_t i = 0; i < run.count; ++i) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    const auto index = static_cast<index_t>(load_bytes<Index>(at(tiling::indices, i)));
    const index_t position = axis.position(index);
    if (position < 0) return index;
    if (one_index) {
      first[tiling::from] += position * axis.stride;
      copy_run<Word>(first, run);
      break;
    }
    store_bytes(at(tiling::to, i), load_bytes<Word>(at(tiling::from, i) + position * axis.stride));
  }
  return 0;
}

/// The same for elements of any number of `bytes`, which it asks for ahead of time.
template <class Index>
index_t gather_rows(places first, loop run, indexed_axis axis, index_t bytes) {
  constexpr index_t ahead = 12;
  constexpr index_t most_prefetched_bytes = 512;
  const auto at = [&](int part, index_t i) { return first[part] + i * run.strides[part]; };
  const index_t prefetched = std::min(bytes, most_prefetched_bytes);
  std::array<const std::byte*, 16> rows;
  for (index_t next = 0; next < run.count + ahead; ++next) {
    if (next < run.count) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse)
      const auto index = static_cast<index_t>(load_bytes<Index>(at(tiling::indices, next)));
      const index_t position = axis.position(index);
      if (position < 0) return index;
      const std::byte* const row = at(tiling::from, next) + position * axis.stride;
      for (index_t line = 0; line < prefetched; line += cache_line) __builtin_prefetch(row + line);
      __builtin_prefetch(row + prefetched - 1);
      rows[next % rows.size()] = row;
    }
    if (const index_t due = next - ahead; due >= 0)
      std::memcpy(at(tiling::to, due), rows[due % rows.size()], bytes);
  }
  return 0;
}

/// Gives each thread one range, since only a very long `memcpy` writes past the caches.
template <class Word>
void copy_in_ranges(int threads, const places& first, const loop& run) {
  parallel_ranges(threads, run.count, [&](index_t begin, index_t end) {
    copy_run<Word>({first[tiling::to] + begin * run.strides[tiling::to],
                    first[tiling::from] + begin * run.strides[tiling::from]},
                   {end - begin, run.strides});
  });
}

template <class Word>
void copy_words(const copy_job& job) {
  constexpr index_t size = sizeof(Word);
  const places origins{job.to.origin.pointer(), job.from.origin.pointer()};
  if (job.shape.size() == 1) {
    return copy_in_ranges<Word>(threads_for(job), origins,
                                {job.element.bytes() / size, {size, size}});
  }
  if (job.shape.count == 1 && job.element.bytes() == size) {
    return copy_in_ranges<Word>(threads_for(job), origins,
                                {job.shape.length, {job.to.stride, job.from.stride}});
  }

  tiling tiles{job, size};
  const tiling::axis_order reading = tiles.order_of(tiling::from);
  const tiling::axis_order writing = tiles.order_of(tiling::to);
  tiles.grow(writing, reading, [&] { return tiles.volume() * size <= tile_bytes; });
  if (reading == writing ||
      tiles.volume() <= few_rows * std::min(tiles.run_in(reading), tiles.run_in(writing))) {
    return for_each_tile(threads_for(job), tiles, origins, [&](const host_tile& own) {
      own.loops(writing).for_each_run(own.first, copy_run<Word>);
    });
  }
  // Rows whose distance is a power of two evict one another, so each is used up in one visit.
  const tiling::buffer layout = tiles.buffer_for(reading, writing, sizeof(Word), cache_line);
  for_each_tile(threads_for(job), tiles, origins, [&](const host_tile& own) {
    alignas(cache_line) std::byte buffer[tile_bytes * 3 / 2];
    own.loops(reading, tiling::to, layout)
        .for_each_run({buffer, own.first[tiling::from]}, copy_run<Word>);
    own.loops(writing, tiling::from, layout)
        .for_each_run({own.first[tiling::to], buffer}, copy_run<Word>);
  });
}

/// Cuts the one axis along which the indices differ, so that only the first `used` remain.
void keep_first_indices(tiling& tiles, places& origins, index_t used) {
  for (tiling::axis& axis : tiles.axes()) {
    if (axis.extent <= used || axis.strides[tiling::indices] == 0) continue;
    const index_t skipped = axis.strides[tiling::indices] < 0 ? axis.extent - used : 0;
    for (std::size_t part = 0; part < origins.size(); ++part)
      origins[part] += skipped * axis.strides[part];
    axis.extent = used;
  }
}

}  // namespace

void copy_on_host(const copy_job& job) {
  with_word(job.element.bytes(), [&]<class Word>(Word) { copy_words<Word>(job); });
}

fault gather_on_host(const gather_job& job) {
  index_t (*gather)(places, loop, indexed_axis, index_t) = nullptr;
  index_t word_size = job.element.bytes();
  with_word(job.element.bytes(), [&]<class Word>(Word) {
    const bool moves_rows = index_t{sizeof(Word)} < word_size && word_size <= longest_whole_row;
    if (!moves_rows) word_size = sizeof(Word);
    job.axis.with_index_type([&]<class Index>(Index) {
      gather = moves_rows ? gather_rows<Index> : gather_run<Word, Index>;
    });
  });
  tiling tiles{job, word_size, job.indices};
  places origins{job.to.origin.pointer(), job.from.origin.pointer(), job.indices.origin.pointer()};
  if (job.count.present()) {
    const index_t used = job.count.read(job.index_count);
    if (used == 0) return {};
    keep_first_indices(tiles, origins, used);
  }
  const tiling::axis_order order = tiles.order_of(tiling::to);
  tiles.grow(order, tiles.order_of(tiling::indices),
             [&] { return tiles.volume() * word_size <= tile_bytes; });

  std::atomic<index_t> stray = 0;
  for_each_tile(threads_for(job), tiles, origins, [&](const host_tile& own) {
    own.loops(order).for_each_run(own.first, [&](const places& first, const loop& run) {
      if (stray != 0) return;
      if (const index_t index = gather(first, run, job.axis, word_size); index != 0) stray = index;
    });
  });
  return stray == 0 ? fault{} : job.axis.out_of_range(stray);
}

}  // namespace stridewise::detail
