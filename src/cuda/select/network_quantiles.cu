// Finds quantiles of short lanes: a bitonic sort leaves a tile of them in shared memory, and only
// the results are written.

#include "cuda/select/methods.hpp"
#include "cuda/select/quantile_writer.cuh"
#include "cuda/select/tuning.hpp"
#include "cuda/sort/bitonic/lane_tile.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

struct network_arguments : short_lane_arguments<2> {
  quantile_writer<most_targets> wanted;
};

template <class Form>
__global__ void __launch_bounds__(network_threads, Form::blocks_per_processor)
    network_quantiles_kernel(const __grid_constant__ network_arguments all) {
  using code = Form::code;
  const lane_tile<2> tile{all};
  const network_sort<Form, lane_tile<2>> network{all.job, tile};
  network.sort();

  const quantile_rule& rule = all.wanted.rule;
  const auto to = tile.cursor(sorted_column, 0);
#pragma unroll 1
  for (int step = 0; step < all.plan.walks[sorted_column].step_count; ++step) {
    if (!to.lands_inside(step)) continue;
    const std::uint32_t slot = slot_at(to.place(step));
    const std::uint32_t number = slot & ((1U << all.bits) - 1);
    const auto code_at = [&](int place) {
      return rule.order.as<code>().join_ties(network.code_at(slot - number + place));
    };
    all.wanted.from_sorted<int>(static_cast<int>(number), code_at, to.element<std::byte>(step));
  }
}

auto* kernel_for(index_t key_size) {
  return key_size == 8 ? network_quantiles_kernel<network_form<std::uint64_t, true>>
                       : network_quantiles_kernel<network_form<std::uint32_t, false>>;
}

/// The sort whose output has the layout of the results.
sort_job sort_for(const quantile_job& job) {
  sort_job sort;
  sort.shape = job.shape;
  sort.key_size = job.rule.key_size;
  sort.order = job.rule.order;
  sort.keys_in = job.keys;
  sort.keys_out = job.results;
  sort.kept = std::ssize(job.fractions);
  return sort;
}

class network_quantiles final : public runner<quantile_job> {
 public:
  explicit network_quantiles(const kernel_loader& loader) : loader_(loader) {
    load_kernel(kernel_for(4), std::min(most_shared_bytes(0), loader.shared_limit));
    load_kernel(kernel_for(8), std::min(most_shared_bytes(2), loader.shared_limit));
  }

  /// A job that does not fit is refused here, before anything is written.
  index_t scratch_bytes(const quantile_job& job) const override {
    [[maybe_unused]] const network_job fitted{sort_for(job), loader_};
    return 0;
  }

  void run(const quantile_job& job, address /*scratch*/, const destination& on) const override {
    const network_arguments all{plan_short_lanes<2>(sort_for(job), loader_), {job, job.fractions}};
    launch_tiles(kernel_for(job.rule.key_size), all, all.job.shared_bytes(all.bits), on.stream);
  }

 private:
  kernel_loader loader_;
};

}  // namespace

loaded<quantile_job> load_network_quantiles(const kernel_loader& loader) {
  return std::make_unique<network_quantiles>(loader);
}

}  // namespace stridewise::detail::cuda
