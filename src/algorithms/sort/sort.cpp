#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"

#include <stridewise/sort.hpp>

namespace stridewise::detail {

void sort(queue& q, const sort_call& call) {
  backend& device = *backend_of(q);
  sort_call checked = call;
  checked.options.axis = check_sort(device, call);
  pipeline::run(call.name, device, [&](const pipeline& work) { sort_steps(work, checked); });
}

}  // namespace stridewise::detail

namespace stridewise {

values_and_indices result_of::sort(const array_spec& keys) {
  return {keys, {detail::layout_of(keys), dtype::int64}};
}

}  // namespace stridewise
