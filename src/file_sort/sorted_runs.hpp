#pragma once

#include "core/layout/range.hpp"
#include "file_sort/ordering.hpp"
#include "file_sort/spill.hpp"
#include "run_merge/host_order.hpp"

#include <functional>
#include <span>
#include <vector>

namespace stridewise::file_sort {

/// Sorted runs on disk. They are merged a piece at a time: the fronts of all runs, cut at one key,
/// are again sorted in memory.
class sorted_runs {
 public:
  /// Sorts a piece as the runs were sorted. It may also join elements that tie.
  using sorter = std::function<npy::buffer(npy::buffer)>;

  /// `stable` is whether keys that tie keep their input order, and do not follow their bits.
  sorted_runs(index_t element_size, const ordering& order, bool stable, spill_place spill);

  void add(const npy::buffer& run);
  /// A piece has at most `capacity` elements, which is at least 2.
  void merge(index_t capacity, const sorter& sort, const npy::sink& to) &&;

 private:
  std::vector<detail::host_order::code> codes_at(index_t position) const;
  void merge_some(std::span<detail::index_range> runs, index_t capacity, const sorter& sort,
                  const npy::sink& to) const;

  std::vector<key_field> keys_;
  std::vector<detail::host_order> key_orders_;
  spill_place spill_;
  npy::scratch_file file_;
  std::vector<detail::index_range> runs_;
};

}  // namespace stridewise::file_sort
