#include "cuda/sort/bitonic/lanes.hpp"

#include "cuda/sort/bitonic/lane_tile.cuh"

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

template <class Form>
__global__ void __launch_bounds__(network_threads, Form::blocks_per_processor)
    short_lanes_kernel(const __grid_constant__ short_lane_arguments<3> all) {
  const lane_tile<3> tile{all};
  network_sort<Form, lane_tile<3>>{all.job, tile}.run();
}

auto* kernel_for(int form) {
  return with_network_form(form, []<class Form>(Form) { return short_lanes_kernel<Form>; });
}

}  // namespace

bitonic_sort::bitonic_sort(const kernel_loader& loader) : loader_(loader) {
  for (int form = 0; form < network_forms; ++form) {
    load_kernel(kernel_for(form), std::min(most_shared_bytes(form), loader.shared_limit));
  }
}

index_t bitonic_sort::scratch_bytes(const sort_job& job) const {
  [[maybe_unused]] const network_job fitted{job, loader_};
  return 0;
}

void bitonic_sort::run_from(index_t first, const sort_job& job, const destination& on) const {
  auto all = plan_short_lanes<3>(job, loader_);
  all.skipped = static_cast<int>(first);
  launch_tiles(kernel_for(all.job.form), all, all.job.shared_bytes(all.bits), on.stream);
}

}  // namespace stridewise::detail::cuda
