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

  /// A target with no codes gives NaN.
  template <class Code>
  __device__ void aim(target<Code>& wanted, int number, index_t nans) const {
    const quantile_rule& rule = job.wanted.rule;
    const index_t counted = rule.counted(job.from.shape.length, rule.has_nans ? nans : 0);
    if (counted == 0) {
      wanted = {};
      return;
    }
    const quantile_place place = rule.place_of(job.wanted.fractions[number], counted);
    wanted.rank = place.low;
    wanted.weight = place.weight;
  }

  template <class Code>
  __device__ bool is_met(const target<Code>& /*wanted*/) const {
    return false;
  }

  const quantile_arguments& job;
};

template <class Code, bool Shared>
__global__ void __launch_bounds__(select_threads, select_blocks)
    radix_quantiles_kernel(const __grid_constant__ quantile_arguments job) {
  __shared__ radix_select<Code, quantile_goal, Shared> search;
  const chunk<Code> own{job.from, job.plan};
  take_over();
  const bool has_ended = search.run({job.from, job.plan, own, quantile_goal{job}}, job.pass);
  if (!has_ended || thread_index() >= job.plan.targets) return;

  const target<Code>& found = search.targets[thread_index()];
  std::byte* const result =
      &job.from.shape.walk<std::byte>(job.results, own.lane_index)[thread_index()];
  if (found.count == 0) return job.wanted.rule.write_nan(result);
  job.wanted.rule.write(result, found.low >> job.from.unused_bits,
                        found.next >> job.from.unused_bits, found.weight);
}

auto* kernel_for(index_t key_size, bool shared) {
  if (key_size == 8) {
    return shared ? radix_quantiles_kernel<std::uint64_t, true>
                  : radix_quantiles_kernel<std::uint64_t, false>;
  }
  return shared ? radix_quantiles_kernel<std::uint32_t, true>
                : radix_quantiles_kernel<std::uint32_t, false>;
}

class radix_quantiles final : public runner<quantile_job> {
 public:
  explicit radix_quantiles(const kernel_loader& loader) : loader_(loader) {
    for (const index_t key_size : {4, 8}) {
      for (const bool shared : {false, true}) load_kernel(kernel_for(key_size, shared), 0);
    }
  }

  index_t scratch_bytes(const quantile_job& job) const override {
    return plan_for(job, unplaced_scratch()).scratch_bytes;
  }

  void run(const quantile_job& job, address scratch, const destination& on) const override {
    const radix_plan plan = plan_for(job, scratch);
    const bool shared = plan.chunks > 1;
    quantile_arguments arguments{candidates{job}, plan, {job.rule, job.fractions}, job.results};
    plan.prepare(on.stream);
    for (; arguments.pass < (shared ? plan.most_passes : 1); ++arguments.pass) {
      launch_kernel(kernel_for(job.rule.key_size, shared), plan.blocks, select_threads, 0,
                    on.stream, arguments, loader_.starts_early && (!shared || arguments.pass > 0));
    }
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
};

}  // namespace

loaded<quantile_job> load_radix_quantiles(const kernel_loader& loader) {
  return std::make_unique<radix_quantiles>(loader);
}

}  // namespace stridewise::detail::cuda
