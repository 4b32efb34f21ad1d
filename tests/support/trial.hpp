#pragma once

#include "support/image.hpp"
#include "support/keys.hpp"
#include "support/oracle.hpp"

#include <functional>
#include <optional>
#include <random>
#include <vector>

/// A key of `argsort_by` in an image.
struct key_placement {
  placement where;
  sw::order order = sw::order::ascending;
  sw::nan_position nans = sw::nan_position::last;
};

/// One sort, laid out in an image. Its outputs decide which call it is.
struct trial {
  image memory;
  placement keys{sw::dtype::uint8, 0, {}, {}};
  std::optional<placement> sorted;
  std::optional<placement> indices;
  std::optional<placement> values;
  std::optional<placement> segments;
  sw::sort_options options;
  /// If set, the call is `argsort_by`, and these break the ties of `keys`.
  std::optional<std::vector<key_placement>> later_keys;
  bool top_k = false;
  /// If set, the call is `kth_value`, and the outputs keep the axis as 1.
  std::optional<index_t> place;

  sort_views in(address base) const;
  sw::sort_options options_in(address base) const;

  /// Makes the call on a copy of the image that starts at `base`.
  void run(sw::queue& q, address base) const;

  /// Whether `work`, given a copy on the device, does to it what the oracle does.
  testing::AssertionResult matches_oracle(sw::queue& q,
                                          const std::function<void(address)>& work) const;
  /// The same for `run`, after which the queue must have nothing to report.
  testing::AssertionResult matches_oracle(sw::queue& q) const;

  /// Whether the call asks for scratch at most once, gives it back, and has written nothing if it
  /// is refused.
  testing::AssertionResult takes_scratch_before_it_writes(sw::device device) const;
};

/// Writes integers to a view in host memory, each cut to the size of an element.
void write_integers(const sw::any_view& to, const std::vector<index_t>& integers);

/// Each of `edges` and its two neighbours, in order and once.
std::vector<index_t> beside(const std::vector<index_t>& edges);

/// The sizes round which a back end changes method: insertion sorts, networks, warps, tiles, what a
/// block sorts on chip, and the start of threads.
std::vector<index_t> edge_sizes();
