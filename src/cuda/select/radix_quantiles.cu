// Finds quantiles of lanes of any length, by a radix select with a target for each.

#include "core/layout/scratch_layout.hpp"
#include "cuda/select/methods.hpp"
#include "cuda/select/quantile_writer.cuh"
#include "cuda/select/radix_select.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

struct quantile_arguments {
  candidates from;
  radix_plan plan;
  quantile_writer<most_targets> wanted;
  operand results;
  int pass = 0;
};

struct quantile_goal {
  static constexpr bool interpolates = true;
  static constexpr bool is_prunable = false;

  /// A target with no codes gives NaN.
  template <class Code>
  __device__ void aim(target<Code>& wanted, int number, index_t nans) const {
    const quantile_place place = job.wanted.place_of(number, job.wanted.rule.has_nans ? nans : 0);
    if (place.low < 0) {
      wanted = {};
      return;
    }
    wanted.rank = place.low;
    wanted.weight = place.weight;
  }

  template <class Code>
  __device__ bool is_met(const target<Code>& /*wanted*/) const {
    return false;
  }

  const quantile_arguments& job;
};

template <class Form>
__global__ void __launch_bounds__(Form::threads, Form::blocks)
    radix_quantiles_kernel(const __grid_constant__ quantile_arguments job) {
  __shared__ radix_select<Form, quantile_goal> search;
  const chunk<Form, false> own{job.from, job.plan};
  take_over();
  const bool has_ended = search.run({job.from, job.plan, own, quantile_goal{job}}, job.pass);
  if (!has_ended || thread_index() >= job.plan.targets) return;

  const auto& found = search.targets[thread_index()];
  std::byte* const result =
      &job.from.shape.walk<std::byte>(job.results, own.lane_index)[thread_index()];
  if (found.count == 0) return job.wanted.rule.write_nan(result);
  job.wanted.rule.write(result, found.low >> job.from.unused_bits,
                        found.next >> job.from.unused_bits, found.weight);
}

class radix_quantiles final : public runner<quantile_job> {
 public:
  explicit radix_quantiles(const kernel_loader& loader)
      : loader_(loader),
        kernels_(loader, []<class Form>(Form) { return radix_quantiles_kernel<Form>; }) {}

  index_t scratch_bytes(const quantile_job& job) const override {
    return plan_for(job, unplaced_scratch()).scratch_bytes;
  }

  void run(const quantile_job& job, address scratch, const destination& on) const override {
    kernels_.launch({candidates{job}, plan_for(job, scratch), {job, job.fractions}, job.results}, 0,
                    on.stream);
  }

 private:
  radix_plan plan_for(const quantile_job& job, address scratch) const {
    return {
        candidates{job},
        {.targets = static_cast<int>(job.fractions.size()), .may_share = true, .may_list = true},
        loader_,
        scratch};
  }

  kernel_loader loader_;
  radix_kernels<quantile_arguments> kernels_;
};

}  // namespace

loaded<quantile_job> load_radix_quantiles(const kernel_loader& loader) {
  return std::make_unique<radix_quantiles>(loader);
}

}  // namespace stridewise::detail::cuda
