#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/op.hpp>
#include <stridewise/queue.hpp>

#include <optional>

// Keys that tie in a sort are one key here, as are all NaNs, and the first of them stands for it.
// Of complex NaNs, that is the first in sorted order. Capacities and `count` are as in
// compress.hpp.

namespace stridewise {

struct unique_options {
  /// The keys are the slices along this axis, compared element by element in row-major order. With
  /// none, they are the single elements.
  std::optional<int> axis{};

  // Further outputs, of 32- or 64-bit integers.

  /// The position of each distinct key's first occurrence. It has the capacity of `distinct`.
  std::optional<any_view> index{};
  /// For each key, its position among the distinct ones, even if that is past their capacity. It
  /// has the shape of `keys`, or with an axis, rank 1.
  std::optional<any_view> inverse{};
  /// How often each distinct key occurs. It has the capacity of `distinct`.
  std::optional<any_view> counts{};
};

namespace detail {

void unique(queue& q, const any_const_view& keys, const any_view& distinct, const any_view& count,
            const unique_options& options);
void run_lengths(queue& q, const any_const_view& keys, const any_view& values,
                 const any_view& offsets, const any_view& count);
void reduce_by_key(queue& q, const any_const_view& keys, const any_const_view& values,
                   const any_view& distinct, const any_view& results, const any_view& count,
                   op operation);

}  // namespace detail

/// Writes the distinct keys in ascending order. `keys` may be in any order.
template <class Keys, class Distinct, class Count>
void unique(queue& q, Keys&& keys, Distinct&& distinct, Count&& count,
            const unique_options& options = {}) {
  detail::unique(q, detail::key_input(keys), detail::key_output<Keys>(distinct),
                 detail::index_output(count), options);
}

/// Finds the runs of equal neighbours, in row-major order. Writes each run's key to `values`, and
/// to `offsets`, which has one more entry, where each starts and where the last one written ends.
/// Those offsets serve as `segments`.
template <class Keys, class Values, class Offsets, class Count>
void run_lengths(queue& q, Keys&& keys, Values&& values, Offsets&& offsets, Count&& count) {
  detail::run_lengths(q, detail::key_input(keys), detail::key_output<Keys>(values),
                      detail::index_output(offsets), detail::index_output(count));
}

/// Writes the distinct keys in ascending order, and combines the values of each. `keys` has rank 1
/// and any order. `values` has a slice along axis 0 for each key, and `results` one for each entry
/// of `distinct`. Types are as for `reduce`, and the bits are the same on every run.
template <class Keys, class Values, class Distinct, class Results, class Count>
void reduce_by_key(queue& q, Keys&& keys, Values&& values, Distinct&& distinct, Results&& results,
                   Count&& count, op operation) {
  detail::reduce_by_key(q, detail::key_input(keys), values, detail::key_output<Keys>(distinct),
                        detail::result_output<Values>(results), detail::index_output(count),
                        operation);
}

namespace result_of {

/// The distinct keys. `capacity` may be a symbol.
array_spec unique(const array_spec& keys, index_t capacity, std::optional<int> axis = {});

/// The results, whose type is as for `reduce`.
array_spec reduce_by_key(const array_spec& keys, const array_spec& values, index_t capacity,
                         op operation);

}  // namespace result_of
}  // namespace stridewise
