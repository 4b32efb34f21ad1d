// The library's calls that follow a sort. Arguments are inputs, then outputs, and a count is last.

#include "library.hpp"

namespace benchmarks {

extern "C" {

failure unique_counts(const context& on, const array& keys, const array& distinct,
                      const array& counts, const array& count) {
  return attempt([&] {
    sw::unique(*on.queue, view(keys), view(distinct), view(count), {.counts = view(counts)});
  });
}

failure unique_inverse(const context& on, const array& keys, const array& distinct,
                       const array& inverse, const array& count) {
  return attempt([&] {
    sw::unique(*on.queue, view(keys), view(distinct), view(count), {.inverse = view(inverse)});
  });
}

failure sum_by_key(const context& on, const array& keys, const array& values, const array& distinct,
                   const array& sums, const array& count) {
  return attempt([&] {
    sw::reduce_by_key(*on.queue, view(keys), view(values), view(distinct), view(sums), view(count),
                      sw::op::sum);
  });
}

failure scatter_sum(const context& on, const array& indices, const array& from, const array& to) {
  return attempt([&] { sw::scatter(*on.queue, view(from), view(indices), view(to), sw::op::sum); });
}

failure bincount(const context& on, const array& indices, const array& counts) {
  return attempt([&] { sw::bincount(*on.queue, view(indices), view(counts)); });
}

failure weighted_bincount(const context& on, const array& indices, const array& weights,
                          const array& sums) {
  return attempt([&] { sw::bincount(*on.queue, view(indices), view(weights), view(sums)); });
}

failure searchsorted(const context& on, const array& sorted, const array& values,
                     const array& indices) {
  return attempt([&] { sw::searchsorted(*on.queue, view(sorted), view(values), view(indices)); });
}

failure compress_by_mask(const context& on, const array& mask, const array& from, const array& to,
                         const array& count) {
  return attempt([&] { sw::compress(*on.queue, view(mask), view(from), view(to), view(count)); });
}

failure run_lengths(const context& on, const array& keys, const array& values, const array& offsets,
                    const array& count) {
  return attempt(
      [&] { sw::run_lengths(*on.queue, view(keys), view(values), view(offsets), view(count)); });
}

failure sum_segments(const context& on, const array& from, const array& offsets, const array& to) {
  return attempt([&] {
    sw::reduce(*on.queue, view(from), view(to), sw::op::sum, {.segments = view(offsets)});
  });
}

failure scan_segments(const context& on, const array& from, const array& offsets, const array& to) {
  return attempt(
      [&] { sw::scan(*on.queue, view(from), view(to), sw::op::sum, {.segments = view(offsets)}); });
}

failure take_rows(const context& on, const array& from, const array& indices, const array& to) {
  return attempt([&] { sw::take(*on.queue, view(from), view(indices), view(to), {.axis = 0}); });
}

}  // extern "C"
}  // namespace benchmarks
