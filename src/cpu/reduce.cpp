#include "cpu/reduce.hpp"

#include "core/numbers/unsigned.hpp"
#include "cpu/jobs.hpp"
#include "cpu/lane_tiles.hpp"
#include "cpu/numbers.hpp"

#include <algorithm>
#include <array>

namespace stridewise::detail::cpu {
namespace {

/// Adds rows `first` to `end` to `width` running results. `row(i)` gives the numbers of one, which
/// last for three more calls.
template <class Operation, class T, class Rows>
void add_rows(const Operation& op, T* results, index_t width, index_t first, index_t end,
              Rows row) {
  // Four at once keep more lines of memory on their way, and shorten the chain of additions.
  for (; first + 4 <= end; first += 4) {
    const std::array rows{row(first), row(first + 1), row(first + 2), row(first + 3)};
#pragma omp simd
    for (index_t i = 0; i < width; ++i) {
      const T earlier = op(op.enter(rows[0][i]), op.enter(rows[1][i]));
      const T later = op(op.enter(rows[2][i]), op.enter(rows[3][i]));
      results[i] = op(results[i], op(earlier, later));
    }
  }
  for (; first < end; ++first) {
    const auto* numbers = row(first);
#pragma omp simd
    for (index_t i = 0; i < width; ++i) results[i] = op(results[i], op.enter(numbers[i]));
  }
}

/// Takes the numbers as rows of a group's length, and then combines the columns in pairs.
template <class Operation, class Number, class T = typename Operation::value_type>
T fold(const Operation& op, const Number* numbers, index_t length) {
  T results[group_length];
  std::fill_n(results, group_length, op.identity);
  const auto row = [&](index_t i) {
    prefetch_next_page(numbers + i * group_length, group_length * sizeof(Number));
    return numbers + i * group_length;
  };
  const index_t rows = length / group_length;
  add_rows(op, results, group_length, 0, rows, row);
  add_rows(op, results, length % group_length, rows, rows + 1, row);
#pragma GCC unroll 5
  for (index_t half = group_length / 2; half > 0; half /= 2) {
#pragma omp simd
    for (index_t i = 0; i < half; ++i) results[i] = op(results[i], results[i + half]);
  }
  return results[0];
}

template <class Operation, class T>
void reduce_one_by_one(const Operation op, dtype type, const lane_tile& own, T* results) {
  using number = typename Operation::number_type;
  const numbers<number> input{type, own.elements_in.along};
  buffer<number, chunk_length> loaded;
  for (index_t lane = 0; lane < own.lanes; ++lane) {
    const number* chunk = input.read(own.elements_in.at(lane, 0), own.length, loaded.data());
    results[lane] = fold(op, chunk, own.length);
  }
}

template <class Operation, class T>
void reduce_side_by_side(const Operation op, dtype type, const lane_tile& own, T* results) {
  using number = typename Operation::number_type;
  const numbers<number> input{type, own.elements_in.across};
  const index_t lanes = own.lanes;
  std::array<buffer<number>, 4> loaded;
  buffer<T> group;
  const auto row = [&](index_t i) {
    return input.read(own.elements_in.at(0, i), lanes, loaded[i % 4].data());
  };
  std::fill_n(results, lanes, op.identity);
  for (index_t first = 0; first < own.length; first += group_length) {
    std::fill_n(group.begin(), lanes, op.identity);
    add_rows(op, group.data(), lanes, first, std::min(first + group_length, own.length), row);
#pragma omp simd
    for (index_t lane = 0; lane < lanes; ++lane) results[lane] = op(results[lane], group[lane]);
  }
}

/// Writes the values of a tile's lanes as elements of `type`.
template <class Operation, class T>
void write_results(const Operation op, dtype type, const lane_tile& own, const T* results) {
  using number = typename Operation::number_type;
  if constexpr (is_scaled<Operation>) {
    if (type == dtype::opaque) return write_results(on_partials<Operation>{}, type, own, results);
  } else if constexpr (requires { typename Operation::on_numbers; }) {
    if (type != dtype::opaque) {
      return write_results(typename Operation::on_numbers{}, type, own, results);
    }
  }
  const numbers<number> output{type, own.partials.across};
  buffer<number> spare;
  number* const to = output.room(own.partials.first, spare.data());
  std::transform(results, results + own.lanes, to, [&](T value) { return op.leave(value); });
  output.write(own.partials.first, own.lanes, to);
}

}  // namespace

index_t chunks(const arithmetic_job& job) { return divide_up(job.shape.length, chunk_length); }

void reduce_tile(const arithmetic& math, const lane_tile& own) {
  with_any_operation(math, [&]<class Operation>(const Operation& op) {
    buffer<typename Operation::value_type> results;
    with_wide_vectors([&] {
      own.side_by_side ? reduce_side_by_side(op, math.from, own, results.data())
                       : reduce_one_by_one(op, math.from, own, results.data());
    });
    write_results(op, math.to, own, results.data());
  });
}

void reduce(const reduce_pass& job) {
  for_each_tile(job, {}, job.to, [&](const lane_tile& own) { reduce_tile(job.math, own); });
}

template <>
index_t scratch_bytes(const reduce_job& job) {
  return bytes_of_partials(job, chunks);
}

template <>
void run(const reduce_job& job, address scratch) {
  for_each_pass(job, scratch, chunks, reduce);
}

}  // namespace stridewise::detail::cpu
