#pragma once

#include "core/layout/range.hpp"
#include "file_sort/in_memory.hpp"
#include "file_sort/spill.hpp"
#include "run_merge/host_order.hpp"

#include <span>
#include <vector>

namespace stridewise::file_sort {

/// Sorts a sequence that is too long for memory. It sorts pieces into runs on disk, and then merges
/// those a piece at a time: the fronts of all runs, cut at one key, are again sorted in memory.
class merge_sort {
 public:
  /// Throws `out_of_memory` unless two elements fit.
  merge_sort(queue& q, ordering order, npy::element type, const footprint& budget,
             spill_place spill);

  void run(const npy::source& from, index_t count, const npy::sink& to) const;

 private:
  npy::buffer sorted(npy::buffer piece) const;
  std::vector<detail::host_order::code> codes_at(const npy::scratch_file& file,
                                                 index_t position) const;
  void merge(const npy::scratch_file& file, std::span<detail::index_range> runs,
             const npy::sink& to) const;

  in_memory sort_;
  npy::element type_;
  spill_place spill_;
  std::vector<detail::host_order> key_orders_;
  /// The elements in a piece.
  index_t capacity_;
};

}  // namespace stridewise::file_sort
