#pragma once

#include "mpi/group.hpp"
#include "mpi/sequence.hpp"
#include "mpi/shard.hpp"
#include "run_merge/host_order.hpp"

#include <span>
#include <vector>

namespace stridewise::detail::mpi {

/// Finds where each boundary between two ranks cuts this rank's sorted keys.
///
/// The code of the key at a boundary is found a digit at a time, from the top. In each round every
/// rank counts its keys below each value of the next digit, and the sums say which value it is.
/// Keys that have the whole code are then shared out in the order of the ranks, which is stable.
class splitter_search {
 public:
  /// Takes all the memory that it will need.
  splitter_search(group& ranks, const sequence& whole, const host_order& order, index_t key_size);

  index_t most_probes() const { return std::ssize(searches_); }

  /// Collective. The elements from `result[r]` to `result[r + 1]` belong to rank `r`.
  std::span<const index_t> find_cuts(const shard& own);

 private:
  struct boundary {
    int next_rank = 0;
    /// The digits that are known, with zeros below them.
    host_order::code prefix = 0;
    /// This rank's keys that start with those digits.
    index_range candidates{};
    /// How many of all ranks' candidates belong before the boundary.
    index_t wanted = 0;
  };

  /// For the first key whose code is at least `code`.
  struct search {
    host_order::code code;
    index_range range;
  };

  void take_digit(const shard& own, int shift, int bits);
  void run(std::span<search> searches, const shard& own);
  void close_finished();
  void share_out_ties();

  group& ranks_;
  host_order order_;
  index_t key_size_;
  int digit_bits_;
  std::vector<boundary> open_;
  std::vector<search> searches_;
  std::vector<index_t> counts_;
  std::vector<index_t> positions_;
  std::vector<std::byte> probed_;
  std::vector<index_t> cuts_;
};

}  // namespace stridewise::detail::mpi
