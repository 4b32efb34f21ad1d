#pragma once

#include "support/image.hpp"
#include "support/slices.hpp"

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

/// Combines each slice of `from` into the slice of `to` that `targets` names for it, if there is
/// one. The first `fresh` slices of `to` start from the operation's identity, and the others from
/// what they hold.
void combine_with_oracle(const slices& from, const std::vector<index_t>& targets, const slices& to,
                         sw::op operation, index_t fresh);

/// Writes a number of `type` that is near `value`, unless that is out of an integer's range.
void write_near(std::byte* place, sw::dtype type, long double value);

/// Whether they have the same bits but for the signs of zeros and the payloads of NaNs.
bool are_same_number(const std::byte* a, const std::byte* b, sw::dtype type);

/// Gives all zeros, and all NaNs, the bits that the oracle writes. The view is on `q`'s device.
void normalise(sw::queue& q, const sw::any_view& view);
