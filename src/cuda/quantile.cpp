// Chooses the method from the length of the lanes; docs/selection.md has the table.

#include "cuda/kernel_loader.hpp"
#include "cuda/select.hpp"
#include "cuda/select/methods.hpp"
#include "cuda/select/tuning.hpp"
#include "cuda/sort/tuning.hpp"

namespace stridewise::detail::cuda {
namespace {

class quantile_runner final : public runner<quantile_job> {
 public:
  explicit quantile_runner(const kernel_loader& loader)
      : of_sorted_(load_sorted_quantiles(loader)),
        by_network_(load_network_quantiles(loader)),
        by_radix_select_(load_radix_quantiles(loader)) {}

  index_t scratch_bytes(const quantile_job& job) const override {
    return method_for(job).scratch_bytes(job);
  }
  void run(const quantile_job& job, address scratch, const destination& on) const override {
    method_for(job).run(job, scratch, on);
  }

 private:
  const runner<quantile_job>& method_for(const quantile_job& job) const {
    if (job.is_sorted) return *of_sorted_;
    const index_t longest = longest_for_network_quantiles(job.rule.key_size, job.shape.count);
    return job.shape.length <= longest ? *by_network_ : *by_radix_select_;
  }

  loaded<quantile_job> of_sorted_;
  loaded<quantile_job> by_network_;
  loaded<quantile_job> by_radix_select_;
};

}  // namespace

index_t longest_for_network_quantiles(index_t key_size, index_t lane_count) {
  if (lane_count <= few_lanes) return longest_of_few_lanes;
  return key_size == 8 ? longest_lane_in_passes : longest_network_lane;
}

template <>
loaded<quantile_job> load<quantile_job>(int device) {
  return std::make_unique<quantile_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
