#pragma once

#include "mpi/shard.hpp"
#include "run_merge/host_order.hpp"

#include <span>
#include <vector>

namespace stridewise::detail::mpi {

/// Merges the sorted runs that a rank has received, on one CPU thread, for less than a sort costs.
/// It deals them into slabs that fit the first cache and need only be sorted each on its own.
class slab_merge {
 public:
  /// A GPU or several threads would sort everything again before one thread had dealt it.
  static bool suits(const backend& device, const sort_call& call, int ranks);

  /// Takes all the memory that it will need.
  slab_merge(const host_order& order, index_t size, int ranks);

  index_t most_offsets() const { return static_cast<index_t>(offsets_.capacity()); }

  /// Fills the columns from the `runs` of their spares, and returns the offsets of the slabs.
  std::span<const index_t> deal(const shard& own, std::span<index_range> runs);

 private:
  host_order order_;
  std::vector<index_t> offsets_;
};

}  // namespace stridewise::detail::mpi
