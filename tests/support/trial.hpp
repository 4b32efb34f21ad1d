#pragma once

#include "support/image.hpp"
#include "support/keys.hpp"
#include "support/oracle.hpp"

#include <optional>
#include <random>

/// One sort, laid out in an image.
struct trial {
  image memory;
  placement keys{sw::dtype::uint8, 0, {}, {}};
  std::optional<placement> sorted;
  std::optional<placement> indices;
  std::optional<placement> values;
  sw::sort_options options;

  sort_views in(std::byte* base) const {
    const auto place = [&](const std::optional<placement>& where) {
      return where ? std::optional{where->in(base)} : std::nullopt;
    };
    return {keys.in(base), place(sorted), place(indices), place(values)};
  }

  testing::AssertionResult matches_oracle(sw::queue& q) const {
    return memory.same_after(
        q, [&](std::byte* base) { sort_with_library(q, in(base), options); },
        [&](std::byte* base) { sort_with_oracle(in(base), options); });
  }
};

/// The sizes round which a back end changes method: insertion sorts, warps, tiles, what a block
/// sorts on chip, and the start of threads.
inline std::vector<index_t> edge_sizes() {
  std::vector<index_t> sizes{0, 1, 2};
  for (const index_t edge : {24, 32, 544, 992, 2048, 8192, 8687, 15841, 16384, 65536}) {
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  }
  return sizes;
}
