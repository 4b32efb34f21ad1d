#pragma once

#include "core/layout/range.hpp"
#include "mpi/group.hpp"
#include "mpi/shard.hpp"

#include <memory>
#include <span>
#include <vector>

namespace stridewise::detail::mpi {

/// Sends each element of a shard to its rank, once.
class exchange {
 public:
  /// Takes all the memory that it will need.
  exchange(group& ranks, backend& device, const shard& own);

  /// Collective. Sends the elements from `cuts[r]` to `cuts[r + 1]` to rank `r`, and receives into
  /// the spare columns, in the order of the senders. Returns where the runs of elements that
  /// arrived lie, or none if all elements stay and nothing was done.
  std::span<index_range> run(std::span<const index_t> cuts);

 private:
  /// A column as MPI sees it.
  struct route {
    shard::column column;
    /// In use if MPI cannot reach the column, or its spare.
    allocation staged_out{};
    allocation staged_in{};

    index_t bytes() const { return column.elements.size() * column.elements.element_size(); }
    std::byte* outgoing() const;
    std::byte* incoming() const;
  };

  void move_all(std::span<const index_t> cuts);
  template <class Start>
  void post(Start start, std::byte* column, index_t element_size, index_range part, int peer);

  group& ranks_;
  backend& device_;
  /// A CUDA-aware MPI works on the current device.
  std::shared_ptr<void> current_;
  std::vector<route> routes_;
  std::vector<index_t> counts_;
  std::vector<index_range> runs_;
  std::vector<MPI_Request> requests_;
};

}  // namespace stridewise::detail::mpi
