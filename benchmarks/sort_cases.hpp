#pragma once

#include "keys.hpp"

#include <vector>

namespace benchmarks {

/// Keys of one distribution, in each type that suits it.
struct sort_case {
  const char* name;
  distribution keys;
  std::vector<sw::dtype> types;
  int bits = 0;  ///< The low bits that both sides are told to sort by, or 0 for all.
};

/// A name that starts with "hostile" keeps its case out of the report's means.
inline std::vector<sort_case> sort_cases() {
  using enum distribution;
  using enum sw::dtype;
  const std::vector wide{uint32, uint64};
  const std::vector all{uint8, uint16, uint32, uint64};
  const std::vector floats{float32, float64};
  return {
      {"uniform", uniform, all},
      {"normal", normal, floats},
      {"log-normal", log_normal, floats},
      {"[0, 1)", unit, floats},
      {"Zipf", zipf, all},
      {"2 distinct", two_distinct, all},
      {"1,000 distinct", thousand_distinct, {uint16, uint32, uint64}},
      {"a million distinct", million_distinct, wide},
      {"AND of four", and_of_four, all},
      {"small numbers", small, wide},
      {"timestamps", timestamps, wide},
      {"sorted", sorted, all},
      {"reversed", reversed, wide},
      {"nearly sorted", nearly_sorted, wide},
      {"half one key", half_equal, all},
      {"Morton codes", morton, wide},
      {"tile and depth", tile_and_depth, {uint64}, 45},
      {"hostile comb", comb, wide},
      {"hostile outliers", outliers, wide},
      {"hostile scales", every_scale, wide},
      {"hostile clusters", tight_clusters, wide},
      {"hostile runs", long_runs, wide},
      {"hostile fractal", fractal, wide},
  };
}

}  // namespace benchmarks
