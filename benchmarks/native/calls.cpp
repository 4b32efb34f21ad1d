// The library's calls, as a C++ program makes them.

#include "library.hpp"

namespace benchmarks {
namespace {

/// `bits` is the number of low bits to sort by, or 0 for all.
sw::sort_options along(int axis, int bits) {
  return {.axis = axis, .bits = bits == 0 ? sw::bit_range{} : sw::bit_range{0, bits}};
}

failure reduce(const context& on, const array& from, const array& to, sw::op operation, int axis) {
  return attempt([&] { sw::reduce(*on.queue, view(from), view(to), operation, {axis}); });
}

}  // namespace

extern "C" {

failure sort(const context& on, const array& keys, int axis, int bits) {
  return attempt([&] { sw::sort(*on.queue, view(keys), along(axis, bits)); });
}

failure argsort(const context& on, const array& keys, const array& indices, int axis, int bits) {
  return attempt([&] { sw::argsort(*on.queue, view(keys), view(indices), along(axis, bits)); });
}

failure sort_by_key(const context& on, const array& keys, const array& values, int axis, int bits) {
  return attempt([&] { sw::sort_by_key(*on.queue, view(keys), view(values), along(axis, bits)); });
}

failure sort_copy(const context& on, const array& keys, const array& sorted, int axis) {
  return attempt([&] { sw::sort_copy(*on.queue, view(keys), view(sorted), {axis}); });
}

failure sort_segments(const context& on, const array& keys, const array& offsets,
                      const array& sorted) {
  return attempt(
      [&] { sw::sort_copy(*on.queue, view(keys), view(sorted), {.segments = view(offsets)}); });
}

failure sort_with_indices(const context& on, const array& keys, const array& sorted,
                          const array& indices, int axis) {
  return attempt(
      [&] { sw::sort_with_indices(*on.queue, view(keys), view(sorted), view(indices), {axis}); });
}

failure sort_descending(const context& on, const array& keys, const array& sorted,
                        const array& indices, int axis) {
  return attempt([&] {
    sw::sort_with_indices(*on.queue, view(keys), view(sorted), view(indices),
                          {axis, sw::order::descending});
  });
}

failure top_k(const context& on, const array& keys, const array& values, const array& indices,
              int axis) {
  return attempt([&] { sw::top_k(*on.queue, view(keys), view(values), view(indices), {axis}); });
}

failure argmax(const context& on, const array& keys, const array& indices, int axis) {
  return attempt([&] { sw::argmax(*on.queue, view(keys), view(indices), {axis}); });
}

failure kth_value(const context& on, const array& keys, const array& values, const array& indices,
                  int axis, int k) {
  return attempt(
      [&] { sw::kth_value(*on.queue, view(keys), k, view(values), view(indices), {axis}); });
}

failure median(const context& on, const array& keys, const array& results, int axis,
               int skip_nans) {
  return attempt([&] { sw::median(*on.queue, view(keys), view(results), {axis, skip_nans != 0}); });
}

/// `fractions` are doubles on the host.
failure quantile(const context& on, const array& keys, const array& fractions, const array& results,
                 int axis) {
  const std::span wanted{fractions.data<double>(), static_cast<std::size_t>(fractions.size)};
  return attempt([&] { sw::quantile(*on.queue, view(keys), wanted, view(results), {axis}); });
}

failure copy(const context& on, const array& from, const array& to) {
  return attempt([&] { sw::copy(*on.queue, view(from), view(to)); });
}

failure fill(const context& on, const array& to, int value) {
  return attempt([&] { sw::fill(*on.queue, view(to), value); });
}

failure take_along_axis(const context& on, const array& from, const array& indices, const array& to,
                        int axis) {
  return attempt(
      [&] { sw::take_along_axis(*on.queue, view(from), view(indices), view(to), {axis}); });
}

failure sum(const context& on, const array& from, const array& to, int axis) {
  return reduce(on, from, to, sw::op::sum, axis);
}

failure product(const context& on, const array& from, const array& to, int axis) {
  return reduce(on, from, to, sw::op::product, axis);
}

failure maximum(const context& on, const array& from, const array& to, int axis) {
  return reduce(on, from, to, sw::op::max, axis);
}

failure scan(const context& on, const array& from, const array& to, int axis) {
  return attempt([&] { sw::scan(*on.queue, view(from), view(to), sw::op::sum, {axis}); });
}

}  // extern "C"
}  // namespace benchmarks
