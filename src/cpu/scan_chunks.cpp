#include "cpu/scan_chunks.hpp"

#include "cpu/lane_tiles.hpp"
#include "cpu/numbers.hpp"
#include "cpu/reduce.hpp"
#include "cpu/run_along.hpp"

#include <algorithm>

namespace stridewise::detail::cpu {
namespace {

/// As `run_along`, for all the lanes of a tile at once, whose values begin and end in `running`.
/// `with_row(i, loop)` calls `loop(emit)` for the `i`th position, and `emit` is given a lane.
template <class Operation, class T, class Number, class WithRow>
void run_across(const Operation op, T* running, dtype type, const lane_tile& own, Number* spare,
                WithRow with_row) {
  const numbers<Number> input{type, own.elements_in.across};
  const index_t lanes = own.lanes;
  [[maybe_unused]] buffer<T> groups;
  for (index_t first = 0; first < own.length; first += group_length) {
    if constexpr (is_rounded_sum<Operation>) {
      std::copy_n(running, lanes, groups.begin());
      std::fill_n(running, lanes, op.identity);
    }
    for (index_t i = first; i < std::min(first + group_length, own.length); ++i) {
      const Number* from = input.read(own.elements_in.at(0, i), lanes, spare);
      with_row(i, [&](auto emit) {
#pragma omp simd
        for (index_t lane = 0; lane < lanes; ++lane) {
          const T next = op(running[lane], op.enter(from[lane]));
          if constexpr (is_rounded_sum<Operation>) {
            emit(lane, op(groups[lane], running[lane]), op(groups[lane], next));
          } else {
            emit(lane, running[lane], next);
          }
          running[lane] = next;
        }
      });
    }
    if constexpr (is_rounded_sum<Operation>) {
      for (index_t lane = 0; lane < lanes; ++lane) running[lane] = op(groups[lane], running[lane]);
    }
  }
}

template <class Operation, class T = typename Operation::value_type>
void total_tile(const Operation op, dtype type, const lane_tile& own) {
  const auto ignore = [](index_t, T, T) {};
  buffer<T> totals;
  buffer<T, chunk_length> spare;
  std::fill_n(totals.begin(), own.lanes, op.identity);
  if (own.side_by_side) {
    with_wide_vectors([&] {
      run_across(op, totals.data(), type, own, spare.data(),
                 [&](index_t, auto loop) { loop(ignore); });
    });
  } else {
    const numbers<T> input{type, own.elements_in.along};
    for (index_t lane = 0; lane < own.lanes; ++lane) {
      const T* from = input.read(own.elements_in.at(lane, 0), own.length, spare.data());
      totals[lane] = run_along(op, op.identity, from, own.length, ignore);
    }
  }
  for (index_t lane = 0; lane < own.lanes; ++lane) {
    store_bytes(own.partials.at(lane, 0), totals[lane]);
  }
}

/// The running value with which a chunk begins. A rounded sum adds its start later.
template <class Operation, class T = typename Operation::value_type>
T first_value(const Operation& op, const lane_tile& own, index_t lane) {
  if (is_rounded_sum<Operation> || own.partials.first == nullptr) return op.identity;
  const T start = load_bytes<T>(own.partials.at(lane, 0));
  if constexpr (is_scaled<Operation>) {
    return start;
  } else {
    return op.enter(start);
  }
}

template <class T>
scan_part<T> part_of(const arithmetic_job& starts, const lane_tile& own, index_t lane) {
  const std::byte* const place = own.partials.at(lane, 0);
  const index_t offset = place - starts.to.origin.pointer();
  const T start = load_bytes<T>(place);
  const T total = load_bytes<T>(starts.from.origin.pointer() + offset);
  const bool is_last = offset >= (starts.shape.length - 1) * starts.to.stride;
  return {start, is_last ? start + total : load_bytes<T>(place + starts.to.stride), total};
}

template <bool Exclusive, class Operation>
void scan_one_by_one(const Operation op, const arithmetic& math, const arithmetic_job& starts,
                     const lane_tile& own) {
  using number = typename Operation::number_type;
  using value = typename Operation::value_type;
  const numbers<number> input{math.from, own.elements_in.along};
  const numbers<number> output{math.to, own.elements_out.along};
  const index_t length = own.length;
  buffer<number, chunk_length> spare;
  for (index_t lane = 0; lane < own.lanes; ++lane) {
    const number* from = input.read(own.elements_in.at(lane, 0), length, spare.data());
    number* to = output.room(own.elements_out.at(lane, 0), spare.data());
    prefetch_next_page(to, length * sizeof(number));
    run_along(op, first_value(op, own, lane), from, length,
              [op, to](index_t i, value before, value after) {
                to[i] = op.leave(Exclusive ? before : after);
              });
    if constexpr (is_rounded_sum<Operation>) {
      if (starts.to.present()) {
        with_wide_vectors([=, part = part_of<value>(starts, own, lane)] {
          const scan_part<value> bounds = part;
#pragma omp simd
          for (index_t i = 0; i < length; ++i) to[i] = result_in(op, bounds, to[i]);
        });
      }
    }
    output.write(own.elements_out.at(lane, 0), length, to);
  }
}

template <bool Exclusive, class Operation>
void scan_side_by_side(const Operation op, const arithmetic& math, const arithmetic_job& starts,
                       const lane_tile& own) {
  using number = typename Operation::number_type;
  using value = typename Operation::value_type;
  const numbers<number> output{math.to, own.elements_out.across};
  const index_t lanes = own.lanes;
  buffer<number> spare;
  buffer<value> running;
  for (index_t lane = 0; lane < lanes; ++lane) running[lane] = first_value(op, own, lane);
  // The members of each lane's `scan_part`.
  [[maybe_unused]] buffer<value> start, end, total;
  if constexpr (is_rounded_sum<Operation>) {
    for (index_t lane = 0; starts.to.present() && lane < lanes; ++lane) {
      const scan_part<value> part = part_of<value>(starts, own, lane);
      start[lane] = part.start;
      end[lane] = part.end;
      total[lane] = part.total;
    }
  }
  run_across(op, running.data(), math.from, own, spare.data(), [&](index_t i, auto loop) {
    number* to = output.room(own.elements_out.at(0, i), spare.data());
    loop([&](index_t lane, value before, value after) {
      to[lane] = op.leave(Exclusive ? before : after);
    });
    if constexpr (is_rounded_sum<Operation>) {
      if (starts.to.present()) {
#pragma omp simd
        for (index_t lane = 0; lane < lanes; ++lane) {
          to[lane] = result_in(op, scan_part<value>{start[lane], end[lane], total[lane]}, to[lane]);
        }
      }
    }
    output.write(own.elements_out.at(0, i), lanes, to);
  });
}

template <bool Exclusive>
void scan_lanes(const arithmetic& math, const arithmetic_job& starts, const lane_tile& own) {
  with_any_operation(math, [&](const auto& op) {
    if (!own.side_by_side) return scan_one_by_one<Exclusive>(op, math, starts, own);
    with_wide_vectors([&] { scan_side_by_side<Exclusive>(op, math, starts, own); });
  });
}

}  // namespace

void total_chunks(const reduce_pass& job) {
  with_any_operation(job.math, [&]<class Operation>(const Operation& op) {
    if constexpr (is_rounded_sum<Operation>) {
      for_each_tile(job, {}, job.to,
                    [&](const lane_tile& own) { total_tile(op, job.math.from, own); });
    } else {
      reduce(job);
    }
  });
}

void scan_tile(const scan_job& job, const arithmetic_job& starts, const lane_tile& own) {
  job.exclusive ? scan_lanes<true>(job.math, starts, own)
                : scan_lanes<false>(job.math, starts, own);
}

void scan_chunks(const scan_job& job, const arithmetic_job& starts) {
  for_each_tile(job, job.to, starts.to, [&](const lane_tile& own) { scan_tile(job, starts, own); });
}

}  // namespace stridewise::detail::cpu
