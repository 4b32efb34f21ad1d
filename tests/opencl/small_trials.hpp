#pragma once

#include "support/numbers.hpp"
#include "support/selections.hpp"

/// Views for a scan and a reduction along the first axis.
struct arithmetic_trial {
  arithmetic_trial(sw::op chosen, sw::dtype type, index_t length, index_t lanes)
      : operation(chosen),
        from(memory.add(type, {length, lanes})),
        running(memory.add(type, {length, lanes})),
        totals(memory.add(type, {1, lanes})) {
    std::mt19937_64 random(length);
    fill_numbers(memory.on_host(from), operation, random);
  }

  void scan(sw::queue& q, address base) const {
    sw::scan(q, from.in(base), running.in(base), operation, {0});
  }
  void reduce(sw::queue& q, address base) const {
    sw::reduce(q, from.in(base), totals.in(base), operation, {0});
  }

  testing::AssertionResult matches_oracle(sw::queue& q) const {
    const auto work = [&](address base) {
      scan(q, base);
      reduce(q, base);
      normalise(q, running.in(base));
      normalise(q, totals.in(base));
    };
    return memory.same_after(q, work, [&](address base) {
      scan_with_oracle(from.in(base), running.in(base), operation, {0});
      reduce_with_oracle(from.in(base), totals.in(base), operation, 0);
    });
  }

  sw::op operation;
  image memory;
  placement from;
  placement running;
  placement totals;
};

inline testing::AssertionResult transposes(sw::queue& q, sw::dtype type,
                                           const std::vector<index_t>& shape = {70, 130}) {
  image memory;
  const placement from = memory.add(type, shape);
  const placement to = memory.add(type, shape, {.column_major = true});
  return memory.same_after(
      q, [&](address base) { sw::copy(q, from.in(base), to.in(base)); },
      [&](address base) { copy_by_element(from.in(base), to.in(base)); });
}
