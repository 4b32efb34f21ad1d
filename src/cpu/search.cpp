// A batch of values takes each step of a binary search together, without branches, so that their
// cache misses overlap. If many values share a table, the first steps are taken in a dense sample
// of its codes, which stays in the cache.

#include "core/jobs/search.hpp"

#include "core/host/threads.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/simd.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <span>

namespace stridewise::detail::cpu {
namespace {

constexpr index_t batch_size = 256;
constexpr index_t most_sample_bytes = 512 << 10;
/// Fewer values would not repay taking the sample.
constexpr index_t values_per_sample = 4;

template <class T>
using batch_of = std::array<T, batch_size>;

/// The sample is a perfect binary tree with so many levels, and may have none.
int sample_depth(const search_job& job) {
  if (job.parts.count > 1 || !job.shares_table()) return 0;
  const index_t most =
      std::min(job.shape.size() / values_per_sample, most_sample_bytes / job.parts.size);
  return std::min(bits_for(job.table_length + 1), bits_for(most / 2 + 1));
}

/// Takes each of the bounds down a tree in Eytzinger order, where the children of slot s are 2s and
/// 2s + 1, and finds how many of its codes are below that bound.
template <class Key>
void descend(std::span<index_t> found, std::span<const Key> bounds, std::span<const Key> tree) {
  const index_t count = std::ssize(found);
  const index_t leaves = std::ssize(tree);
  const auto child = [=](index_t slot, Key bound) {
    return 2 * slot + (tree[slot] < bound ? 1 : 0);
  };
  // All go the way that the least and the greatest agree on, which is far if the values are sorted.
  Key least = bounds[0];
  Key greatest = bounds[0];
  for (const Key bound : bounds) {
    least = std::min(least, bound);
    greatest = std::max(greatest, bound);
  }
  index_t common = 1;
  while (common < leaves && child(common, least) == child(common, greatest))
    common = child(common, least);
  std::ranges::fill(found, common);
  for (; common < leaves; common *= 2) {
#pragma GCC unroll 4
    for (index_t i = 0; i < count; ++i) found[i] = child(found[i], bounds[i]);
  }
  for (index_t& slot : found) slot -= leaves;
}

template <class Key>
class searcher {
 public:
  searcher(const search_job& job, address scratch)
      : job_(job),
        order_(job.parts.order.as<Key>()),
        depth_(sample_depth(job)),
        stretch_((job.table_length >> depth_) + 1),
        sample_(reinterpret_cast<Key*>(scratch.pointer()), std::size_t{1} << depth_) {}

  void run() const {
    take_sample();
    const index_t size = job_.shape.size();
    const int threads = threads_for(size * divide_up(bits_for(job_.table_length + 1), 2));
    parallel_ranges(threads, size, [&](index_t begin, index_t end) {
      for_each_block({begin, end}, batch_size, [&](index_range batch) { search(batch); });
    });
  }

 private:
  /// Where the values of a batch and their tables start.
  struct places {
    batch_of<const Key*> values;
    batch_of<const std::byte*> tables;
  };

  /// It has the last key of each stretch. Past the table's end it has the greatest code, which is
  /// below no bound.
  void take_sample() const {
    const auto table = job_.shape.walk<const Key>(job_.table, 0);
    const index_t size = std::ssize(sample_) - 1;
    parallel_ranges(threads_for(size), size, [&](index_t begin, index_t end) {
      for (index_t number = begin + 1; number <= end; ++number) {
        const index_t last = number * stretch_ - 1;
        const int height = std::countr_zero(static_cast<std::uint64_t>(number));
        sample_[(size + 1 + number) >> (height + 1)] = last < job_.table_length
                                                           ? order_.canonical(table[last])
                                                           : std::numeric_limits<Key>::max();
      }
    });
  }

  void search(index_range batch) const {
    const lanes& shape = job_.shape;
    places own;
    index_t count = 0;
    for_each_run(shape, batch, [&](index_t lane, index_range run) {
      const auto values = shape.walk<const Key>(job_.values, lane);
      const std::byte* const table = shape.start(job_.table, lane);
      for (index_t i = 0; i < run.size(); ++i) own.values[count + i] = &values[run.begin + i];
      std::fill_n(&own.tables[count], run.size(), table);
      count += run.size();
    });

    batch_of<index_t> counts{};
    const std::span<index_t> found = std::span{counts}.first(count);
    job_.parts.count == 1 ? search_codes(own, found) : search_parts(own, found);

    const index_t* next = counts.data();
    for_each_run(shape, batch, [&](index_t lane, index_range run) {
      const auto write = [&]<class Index>(Index) {
        const auto indices = shape.walk<Index>(job_.indices, lane);
        for (index_t i = run.begin; i < run.end; ++i) indices[i] = static_cast<Index>(*next++);
      };
      job_.index_size == 8 ? write(std::int64_t{}) : write(std::uint32_t{});
    });
  }

  void search_codes(const places& own, std::span<index_t> found) const {
    const index_t count = std::ssize(found);
    const index_t length = job_.table_length;
    // The keys before a value have codes below its bound, unless that has wrapped round to 0.
    const Key tie = job_.passes_ties ? 1 : 0;
    batch_of<Key> bounds;
    for (index_t i = 0; i < count; ++i) bounds[i] = *own.values[i];
    with_wide_vectors([&, order = order_] {
      for (index_t i = 0; i < count; ++i)
        bounds[i] = static_cast<Key>(order.canonical(bounds[i]) + tie);
    });

    descend<Key>(found, std::span{bounds}.first(count), sample_);
    // What remains is a stretch less its last key. One at the end is moved back to fit.
    for (index_t& first : found) first = std::min(first * stretch_, length - (stretch_ - 1));
    bisect_stretches(own, bounds, found);
    if (tie == 0) return;
    for (index_t i = 0; i < count; ++i) found[i] = bounds[i] == 0 ? length : found[i];
  }

  /// A loop that only loads has many misses under way at once, so the comparisons come after it.
  void bisect_stretches(const places& own, const batch_of<Key>& bounds,
                        std::span<index_t> found) const {
    const index_t count = std::ssize(found);
    const index_t stride = job_.table.stride;
    batch_of<Key> keys;
    for (index_t length = stretch_ - 1; length > 0; length /= 2) {
      const index_t half = length - length / 2;
      for (index_t i = 0; i < count; ++i) {
        keys[i] = load_bytes<Key>(own.tables[i] + (found[i] + half - 1) * stride);
      }
      with_wide_vectors([&, order = order_, count, half] {
#pragma omp simd
        for (index_t i = 0; i < count; ++i)
          found[i] += half & -index_t{order.canonical(keys[i]) < bounds[i]};
      });
    }
  }

  void search_parts(const places& own, std::span<index_t> found) const {
    const auto is_before = [&](index_t i, index_t at) {
      const auto* const key = reinterpret_cast<const Key*>(own.tables[i] + at * job_.table.stride);
      for (index_t part = 0; part < job_.parts.count; ++part) {
        const Key code = order_.canonical(key[part]);
        const Key sought = order_.canonical(own.values[i][part]);
        if (code != sought) return code < sought;
      }
      return job_.passes_ties;
    };
    for (index_t length = job_.table_length; length > 0; length /= 2) {
      const index_t half = length - length / 2;
      for (index_t i = 0; i < std::ssize(found); ++i)
        found[i] += is_before(i, found[i] + half - 1) ? half : 0;
    }
  }

  const search_job& job_;
  key_order<Key> order_;
  int depth_;
  index_t stretch_;
  std::span<Key> sample_;
};

}  // namespace

template <>
index_t scratch_bytes(const search_job& job) {
  const int depth = sample_depth(job);
  return depth == 0 ? 0 : index_t{job.parts.size} << depth;
}

template <>
void run(const search_job& job, address scratch) {
  with_unsigned(job.parts.size, [&]<class Key>(Key) { searcher<Key>{job, scratch}.run(); });
}

}  // namespace stridewise::detail::cpu
