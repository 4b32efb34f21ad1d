// A batch of values takes each step of a binary search together, without branches, so that their
// cache misses overlap. If many values share a table, the first steps are taken in a dense sample
// of its codes, which stays in the cache.

#include "core/jobs/search.hpp"

#include "core/host/threads.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_runs.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace stridewise::detail::cpu {
namespace {

constexpr index_t batch_size = 256;
constexpr index_t most_sample_bytes = 512 << 10;
/// Fewer values would not repay taking the sample.
constexpr index_t values_per_sample = 4;

template <class T>
using batch_of = std::array<T, batch_size>;

/// The sample has the last key of each stretch of so many. If there is none, that exceeds the
/// table.
index_t stretch_length(const search_job& job) {
  const index_t most =
      std::min(job.shape.size() / values_per_sample, most_sample_bytes / job.parts.size);
  const bool has_sample = most > 0 && job.parts.count == 1 && job.shares_table();
  return has_sample ? divide_up(job.table_length, most) : job.table_length + 1;
}

/// Adds to each `found[i]` how many of the `length` positions from there on are `before(i, ...)`.
/// If the values ascend and start at one place, all go the way that the first and last agree on.
template <class Before>
void bisect(std::span<index_t> found, index_t length, bool values_ascend, const Before before) {
  const index_t count = std::ssize(found);
  if (values_ascend) {
    index_t common = found[0];
    for (; length > 0; length /= 2) {
      const index_t half = length - length / 2;
      const bool passes = before(0, common + half - 1);
      if (passes != before(count - 1, common + half - 1)) break;
      common += passes ? half : 0;
    }
    std::ranges::fill(found, common);
  }
  for (; length > 0; length /= 2) {
    const index_t half = length - length / 2;
#pragma GCC unroll 4
    for (index_t i = 0; i < count; ++i) found[i] += half & -index_t{before(i, found[i] + half - 1)};
  }
}

template <class Key>
class searcher {
 public:
  searcher(const search_job& job, address scratch)
      : job_(job),
        order_(job.parts.order.as<Key>()),
        stretch_(stretch_length(job)),
        sample_(reinterpret_cast<Key*>(scratch.pointer()), job.table_length / stretch_) {}

  void run() const {
    parallel_ranges(threads_for(std::ssize(sample_)), std::ssize(sample_),
                    [&](index_t begin, index_t end) {
                      const auto table = job_.shape.walk<Key>(job_.table, 0);
                      for (index_t i = begin; i < end; ++i)
                        sample_[i] = order_.canonical(table[(i + 1) * stretch_ - 1]);
                    });
    const index_t size = job_.shape.size();
    parallel_ranges(threads_for(std::max(size, size / 2 * bits_for(job_.table_length))), size,
                    [&](index_t begin, index_t end) {
                      for_each_block({begin, end}, batch_size,
                                     [&](index_range batch) { search(batch); });
                    });
  }

 private:
  /// Where the values of a batch and their tables start.
  struct places {
    batch_of<const Key*> values;
    batch_of<const std::byte*> tables;
    bool has_one_table = true;
  };

  void search(index_range batch) const {
    const lanes& shape = job_.shape;
    places own;
    index_t count = 0;
    for_each_run(shape, batch, [&](index_t lane, index_range run) {
      const auto values = shape.walk<const Key>(job_.values, lane);
      const std::byte* const table = shape.start(job_.table, lane);
      for (index_t i = 0; i < run.size(); ++i) own.values[count + i] = &values[run.begin + i];
      std::fill_n(&own.tables[count], run.size(), table);
      own.has_one_table &= table == own.tables[0];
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
    const key_order<Key> order = order_;
    // The keys before a value have codes below its bound, unless that has wrapped round to 0.
    const Key tie = job_.passes_ties ? 1 : 0;
    batch_of<Key> bounds;
    for (index_t i = 0; i < count; ++i)
      bounds[i] = static_cast<Key>(order.canonical(*own.values[i]) + tie);
    bool ascend = own.has_one_table && std::is_sorted(bounds.begin(), bounds.begin() + count);

    if (!sample_.empty()) {
      bisect(found, std::ssize(sample_), ascend,
             [&bounds, sample = sample_](index_t i, index_t at) { return sample[at] < bounds[i]; });
      for (index_t& first : found) first = std::min(first * stretch_, length - (stretch_ - 1));
      ascend = false;
    }
    bisect(found, stretch_ - 1, ascend,
           [&, order, stride = job_.table.stride](index_t i, index_t at) {
             return order.canonical(load_bytes<Key>(own.tables[i] + at * stride)) < bounds[i];
           });
    if (tie == 0) return;
    for (index_t i = 0; i < count; ++i) found[i] = bounds[i] == 0 ? length : found[i];
  }

  void search_parts(const places& own, std::span<index_t> found) const {
    bisect(found, job_.table_length, false, [&](index_t i, index_t at) {
      const auto* const key = reinterpret_cast<const Key*>(own.tables[i] + at * job_.table.stride);
      for (index_t part = 0; part < job_.parts.count; ++part) {
        const Key code = order_.canonical(key[part]);
        const Key sought = order_.canonical(own.values[i][part]);
        if (code != sought) return code < sought;
      }
      return job_.passes_ties;
    });
  }

  const search_job& job_;
  key_order<Key> order_;
  index_t stretch_;
  std::span<Key> sample_;
};

}  // namespace

template <>
index_t scratch_bytes(const search_job& job) {
  return job.table_length / stretch_length(job) * job.parts.size;
}

template <>
void run(const search_job& job, address scratch) {
  with_unsigned(job.parts.size, [&]<class Key>(Key) { searcher<Key>{job, scratch}.run(); });
}

}  // namespace stridewise::detail::cpu
