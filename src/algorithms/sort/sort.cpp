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
