// Finds the first key of each lane. A team of threads reads the lane once, straight into registers.

#include "cuda/select/candidate_lane.cuh"
#include "cuda/select/methods.hpp"
#include "cuda/select/tuning.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace stridewise::detail::cuda {
namespace {

struct arg_min_arguments : select_arguments {
  int team_bits;
};

template <class Code>
__global__ void __launch_bounds__(select_threads)
    arg_min_kernel(const __grid_constant__ arg_min_arguments job) {
  const int team = 1 << job.team_bits;
  const int member = thread_index() & (team - 1);
  const index_t own = (index_t{blockIdx.x} * select_threads + thread_index()) >> job.team_bits;
  const candidate_lane<Code> lane{job.from, min(own, job.from.shape.count - 1)};
  const auto length = static_cast<int>(job.from.shape.length);
  take_over();

  // If every code is the greatest, the lane's first key is right.
  Code least = ~Code{0};
  int number = member;
  for (int first = member; first < length; first += arg_min_batch * team) {
    Code codes[arg_min_batch];
    lane.load(0, first, team, length - 1, codes);
    unrolled<arg_min_batch>([&](int j) {
      if (codes[j] >= least) return;
      least = codes[j];
      number = first + j * team;
    });
  }
  for (int apart = 1; apart < team; apart *= 2) {
    const Code other = from_partner(least, apart);
    const int others_number = from_partner(number, apart);
    if (other < least || (other == least && others_number < number)) number = others_number;
    least = min(least, other);
  }
  if (member == 0 && own < job.from.shape.count) lane.write(job, 0, number);
}

auto* kernel_for(index_t key_size) {
  return key_size == 8 ? arg_min_kernel<std::uint64_t> : arg_min_kernel<std::uint32_t>;
}

class arg_min final : public runner<select_job> {
 public:
  explicit arg_min(const kernel_loader& loader) : loader_(loader) {
    for (const index_t key_size : {4, 8}) load_kernel(kernel_for(key_size), 0);
  }

  void run(const select_job& job, address /*scratch*/, const destination& on) const override {
    const arg_min_arguments arguments{select_arguments{job}, bits_for(team_for(job))};
    launch_kernel(kernel_for(job.key_size),
                  divide_up(job.shape.count << arguments.team_bits, select_threads), select_threads,
                  0, on.stream, arguments, loader_.starts_early);
  }

 private:
  index_t team_for(const select_job& job) const {
    const lanes& shape = job.shape;
    index_t team = std::max(shape.length / arg_min_share,
                            std::min(shape.length / arg_min_batch, least_arg_min_team));
    const index_t fills_device = loader_.wave() * max_block_threads / shape.count;
    // Where lanes cross, neighbouring threads should take neighbouring lanes, if there are enough.
    const bool cross = shape.outer_rank > 0 &&
                       job.keys.outer_strides[shape.outer_rank - 1] < std::abs(job.keys.stride);
    team = cross ? fills_device : std::max(team, fills_device);
    team = std::min(team, shape.length / arg_min_batch);
    return power_at_most(std::clamp<index_t>(team, 1, warp_threads));
  }

  kernel_loader loader_;
};

}  // namespace

loaded<select_job> load_arg_min(const kernel_loader& loader) {
  return std::make_unique<arg_min>(loader);
}

}  // namespace stridewise::detail::cuda
