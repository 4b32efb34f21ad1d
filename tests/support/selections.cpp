#include "support/selections.hpp"

#include "support/quantile_oracle.hpp"

#include <numeric>

std::vector<lane_shape> selection_shapes() {
  std::vector<index_t> lengths(32);
  std::iota(lengths.begin(), lengths.end(), 2);
  for (const index_t length : beside({64, 128, 256, 512, 1024, 2048})) lengths.push_back(length);
  lengths.insert(lengths.end(), {4096, 4097, 8193, 16385, 40000, 131072});

  std::vector<lane_shape> shapes;
  for (const index_t length : lengths) {
    shapes.push_back({{1, length}, 1});
    const index_t many = length <= 1025 ? 130 + length % 200 : 25 + length % 11;
    for (const index_t count : {2 + length % 3, many}) {
      if (count * length > 600000) continue;
      shapes.push_back({{count, length}, 1});
      shapes.push_back({{length, count}, 0});
    }
  }
  return shapes;
}

arrangement usual_layout(trial_maker& maker) {
  return maker.below(4) == 0 ? arrangement::spaced : arrangement::dense;
}

testing::AssertionResult finds_quantiles(sw::queue& q, sw::dtype type,
                                         const std::vector<index_t>& shape,
                                         const std::vector<double>& fractions, pattern keys) {
  image memory;
  const placement table = memory.add(type, shape);
  const placement results = memory.add(type, {std::ssize(fractions), shape.front()});
  trial_maker maker{1};
  fill_keys(memory.on_host(table), keys, maker.random);
  const sw::quantile_options options{.axis = 1, .skip_nans = true};
  return memory.same_after(
      q,
      [&](address base) { sw::quantile(q, table.in(base), fractions, results.in(base), options); },
      [&](address base) {
        quantile_with_oracle(table.in(base), fractions, results.in(base), options.method,
                             options.skip_nans);
      });
}
