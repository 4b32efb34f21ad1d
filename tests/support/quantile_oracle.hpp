#pragma once

#include <stridewise/stridewise.hpp>

#include <span>

/// Does what `quantile` does in host memory, by sorting and then by NumPy's formulas. A lane is a
/// run of the keys in row-major order. In that order, `results` has all lanes for each fraction.
void quantile_with_oracle(const stridewise::any_view& keys, std::span<const double> fractions,
                          const stridewise::any_view& results, stridewise::quantile_method method,
                          bool skip_nans);
