#pragma once

#include "support/image.hpp"

#include <optional>
#include <random>

// A plain model of `reduce` and `scan`, which shares no code with them.

struct arithmetic_case {
  sw::op operation;
  sw::dtype from;
  sw::dtype to;
};

/// Every operation, with every pair of types that it takes.
std::vector<arithmetic_case> arithmetic_cases();

/// Fills a view in host memory with numbers whose results are the same in any order of operations.
void fill_numbers(const sw::any_view& view, sw::op operation, std::mt19937_64& random);

/// `to` has the rank of `from`.
void reduce_with_oracle(const sw::any_view& from, const sw::any_view& to, sw::op operation,
                        std::optional<int> axis);
void scan_with_oracle(const sw::any_view& from, const sw::any_view& to, sw::op operation,
                      const sw::scan_options& options);

/// Gives all zeros, and all NaNs, the bits that the oracle writes. The view is on `q`'s device.
void normalise(sw::queue& q, const sw::any_view& view);
