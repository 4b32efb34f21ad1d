// Reads quantiles off lanes that are sorted. Each thread takes one.

#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/methods.hpp"
#include "cuda/select/quantile_writer.cuh"
#include "cuda/select/tuning.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

constexpr int fractions_in_launch = 128;

struct sorted_arguments {
  lanes shape;
  operand keys;
  operand results;
  quantile_writer<fractions_in_launch> wanted;
};

__global__ void __launch_bounds__(select_threads)
    sorted_quantiles_kernel(const __grid_constant__ sorted_arguments job) {
  const index_t own = index_t{blockIdx.x} * select_threads + thread_index();
  const index_t lane = own % job.shape.count;
  const index_t number = own / job.shape.count;
  if (number >= job.wanted.count) return;
  const auto keys = job.shape.walk<const std::byte>(job.keys, lane);
  const auto code_at = [&](index_t place) {
    return with_unsigned(job.wanted.rule.key_size, [&]<class Key>(Key) -> std::uint64_t {
      return job.wanted.rule.order.as<Key>().canonical(reinterpret_cast<const Key&>(keys[place]));
    });
  };
  job.wanted.from_sorted<index_t>(static_cast<int>(number), code_at,
                                  &job.shape.walk<std::byte>(job.results, lane)[number]);
}

class sorted_quantiles final : public runner<quantile_job> {
 public:
  sorted_quantiles() { load_kernel(sorted_quantiles_kernel, 0); }

  void run(const quantile_job& job, address /*scratch*/, const destination& on) const override {
    operand results = job.results;
    for (auto left = job.fractions; !left.empty();) {
      const auto batch = left.first(std::min<std::size_t>(left.size(), fractions_in_launch));
      launch_kernel(sorted_quantiles_kernel,
                    divide_up(job.shape.count * std::ssize(batch), select_threads), select_threads,
                    0, on.stream, sorted_arguments{job.shape, job.keys, results, {job, batch}});
      results.origin.offset += std::ssize(batch) * results.stride;
      left = left.subspan(batch.size());
    }
  }
};

}  // namespace

loaded<quantile_job> load_sorted_quantiles(const kernel_loader& /*loader*/) {
  return std::make_unique<sorted_quantiles>();
}

}  // namespace stridewise::detail::cuda
