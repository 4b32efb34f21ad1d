#include "cpu/scan.hpp"

#include "core/pieces.hpp"
#include "cpu/numbers.hpp"
#include "cpu/patches.hpp"
#include "cpu/reduce.hpp"

#include <algorithm>

// A result joins three running values: that of the earlier pieces, of the piece's earlier groups,
// and of its own group. One running total would round at its full size for every element.

namespace stridewise::detail::cpu {
namespace {

template <class Operation, class T>
T earlier_pieces(const Operation& op, const patch& own, index_t lane) {
  if (own.piece_results.first == nullptr) return op.identity;
  return op.enter(load_bytes<T>(own.piece_results.at(lane, 0)));
}

template <bool Exclusive, class Operation, class T = Operation::value_type>
void scan_one_by_one(const Operation op, const arithmetic& math, const patch& own) {
  const numbers<T> input{math.from, own.elements_in.along};
  const numbers<T> output{math.to, own.elements_out.along};
  buffer<T, piece_length> spare;
  for (index_t lane = 0; lane < own.lanes; ++lane) {
    const T* from = input.read(own.elements_in.at(lane, 0), own.length, spare.data());
    T* to = output.room(own.elements_out.at(lane, 0), spare.data());
    const T pieces = earlier_pieces<Operation, T>(op, own, lane);
    T groups = op.identity;
    for (index_t first = 0; first < own.length; first += group_length) {
      prefetch_next_page(from + first, group_length * sizeof(T));
      prefetch_next_page(to + first, group_length * sizeof(T));
      const T before = op(pieces, groups);
      T running = op.identity;
      const index_t end = std::min(first + group_length, own.length);
#pragma GCC unroll 4
      for (index_t i = first; i < end; ++i) {
        const T next = op(running, op.enter(from[i]));
        to[i] = op.leave(op(before, Exclusive ? running : next));
        running = next;
      }
      groups = op(groups, running);
    }
    output.write(own.elements_out.at(lane, 0), own.length, to);
  }
}

template <bool Exclusive, class Operation, class T = Operation::value_type>
void scan_side_by_side(const Operation op, const arithmetic& math, const patch& own) {
  const numbers<T> input{math.from, own.elements_in.across};
  const numbers<T> output{math.to, own.elements_out.across};
  const index_t lanes = own.lanes;
  buffer<T> spare;
  buffer<T> groups;
  buffer<T> before;
  buffer<T> running;
  std::fill_n(groups.begin(), lanes, op.identity);
  for (index_t first = 0; first < own.length; first += group_length) {
    for (index_t lane = 0; lane < lanes; ++lane) {
      before[lane] = op(earlier_pieces<Operation, T>(op, own, lane), groups[lane]);
      running[lane] = op.identity;
    }
    for (index_t i = first; i < std::min(first + group_length, own.length); ++i) {
      const T* from = input.read(own.elements_in.at(0, i), lanes, spare.data());
      T* to = output.room(own.elements_out.at(0, i), spare.data());
#pragma omp simd
      for (index_t lane = 0; lane < lanes; ++lane) {
        const T next = op(running[lane], op.enter(from[lane]));
        to[lane] = op.leave(op(before[lane], Exclusive ? running[lane] : next));
        running[lane] = next;
      }
      output.write(own.elements_out.at(0, i), lanes, to);
    }
    for (index_t lane = 0; lane < lanes; ++lane) groups[lane] = op(groups[lane], running[lane]);
  }
}

/// `earlier` is absent, or has for each piece the result of those before it.
template <bool Exclusive>
void scan_pieces(const arithmetic_job& job, const operand& earlier) {
  with_any_operation(job.math, [&](const auto& op) {
    for_each_patch(job, job.to, earlier, [&](const patch& own) {
      if (!own.side_by_side) return scan_one_by_one<Exclusive>(op, job.math, own);
      with_wide_vectors([&] { scan_side_by_side<Exclusive>(op, job.math, own); });
    });
  });
}

/// Reduces the pieces of long lanes, and scans their results in place.
two_steps steps_before(const arithmetic_job& job, address scratch, scratch_layout& parts) {
  two_steps steps = split_at_pieces(job, pieces(job), scratch, parts);
  steps.second.to = steps.second.from;
  steps.second.math.to = steps.second.math.from;
  return steps;
}

void scan_level(const arithmetic_job& job, bool exclusive, address scratch, scratch_layout parts) {
  operand earlier;
  if (pieces(job) > 1) {
    const two_steps steps = steps_before(job, scratch, parts);
    reduce(steps.first);
    scan_level(steps.second, true, scratch, parts);
    earlier = steps.second.to;
  }
  exclusive ? scan_pieces<true>(job, earlier) : scan_pieces<false>(job, earlier);
}

}  // namespace

index_t scratch_bytes(const scan_job& job) {
  scratch_layout parts;
  for (arithmetic_job level = job; pieces(level) > 1;) {
    level = steps_before(level, unplaced_scratch(), parts).second;
  }
  return parts.bytes();
}

void scan(const scan_job& job, address scratch) { scan_level(job, job.exclusive, scratch, {}); }

}  // namespace stridewise::detail::cpu
