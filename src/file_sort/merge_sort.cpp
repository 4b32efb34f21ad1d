#include "file_sort/merge_sort.hpp"

#include "algorithms/sort/steps.hpp"
#include "file_sort/sorted_runs.hpp"

#include <utility>

namespace stridewise::file_sort {

merge_sort::merge_sort(queue& q, ordering order, npy::element type, const footprint& budget,
                       spill_place spill)
    : sort_{&q, std::move(order)},
      type_(std::move(type)),
      spill_(std::move(spill)),
      capacity_(most_that_fit(budget.host / type_.size, [&](index_t count) {
        return sort_.fits(budget, {type_, {count}}, 0);
      })) {
  detail::require<out_of_memory>(capacity_ >= 2, "too little memory to sort even two elements of ",
                                 type_.size, " bytes");
}

void merge_sort::run(const npy::source& from, index_t count, const npy::sink& to) const {
  const sorted_runs::sorter sorted = [&](npy::buffer piece) {
    const index_t size = piece.size() / type_.size;
    return sort_.run({{type_, {size}}, std::move(piece)}, 0).release();
  };
  if (count <= capacity_) return to(sorted(from(count)));

  sorted_runs runs{type_.size, sort_.order, is_stable(), spill_};
  pour([&](index_t size) { return sorted(from(size)); }, count, capacity_,
       [&](const npy::buffer& run) { runs.add(run); });
  std::move(runs).merge(capacity_, sorted, to);
}

bool merge_sort::is_stable() const {
  if (is_opaque(type_)) return true;
  const sort_options options = sort_.order.options_for(sort_.order.keys.front());
  return detail::is_stable({"sort", options, any_view{nullptr, type_.type, {0}}});
}

}  // namespace stridewise::file_sort
