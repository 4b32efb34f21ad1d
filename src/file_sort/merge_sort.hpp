#pragma once

#include "file_sort/in_memory.hpp"
#include "file_sort/spill.hpp"

namespace stridewise::file_sort {

/// Sorts a sequence that is too long for memory: it sorts pieces into `sorted_runs`, and merges
/// those.
class merge_sort {
 public:
  /// Throws `out_of_memory` unless two elements fit.
  merge_sort(queue& q, ordering order, npy::element type, const footprint& budget,
             spill_place spill);

  void run(const npy::source& from, index_t count, const npy::sink& to) const;

 private:
  bool is_stable() const;

  in_memory sort_;
  npy::element type_;
  spill_place spill_;
  /// The elements in a piece.
  index_t capacity_;
};

}  // namespace stridewise::file_sort
