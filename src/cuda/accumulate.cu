#include "core/jobs/scatter.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/lane_grid.cuh"
#include "cuda/number_lane.cuh"
#include "cuda/runner.hpp"
#include "cuda/tile/launch.cuh"

#include <array>

namespace stridewise::detail::cuda {
namespace {

struct accumulate_arguments {
  accumulate_job job;
  stored_type from;
  stored_type to;
  lane_grid grid;
};

template <int Size>
__global__ void __launch_bounds__(block_threads)
    accumulate_kernel(const __grid_constant__ accumulate_arguments given) {
  const accumulate_job& job = given.job;
  if (job.validity.read(1) == 0) return;
  given.grid.for_each(job.count.read(job.shape.length), [&](index_t lane, index_t item) {
    index_t position = 0;
    job.axis.with_index_type([&]<class Index>(Index) {
      position = job.axis.position(widen<index_t>(job.shape.walk<Index>(job.indices, 0)[item]));
    });
    if (position < 0) return;
    using numbers = number_lane<slot_of<Size>, 1>;
    const numbers values{job.shape.start(job.from, lane), job.from.stride, given.from};
    const numbers targets{job.shape.start(job.to, lane), job.axis.stride, given.to};
    const auto value = values.load(item, 1);
    auto target = targets.load(position, 1);
    with_operation<Size>(job.math, [&]<class Operation>(const Operation& op) {
      const auto enter = [&](auto bits) {
        return op.enter(with_bits_of<typename Operation::number_type>(bits));
      };
      target = with_bits_of<decltype(target)>(op.leave(op(enter(target), enter(value))));
    });
    targets.store(position, 1, target);
  });
}

class accumulate_runner final : public runner<accumulate_job> {
 public:
  explicit accumulate_runner(const kernel_loader& loader) : loader_(loader) {
    for (const int size : slot_sizes) {
      kernels_.push_back(loader.load(sized_kernel<accumulate_arguments>{
          with_slot_size(size, [](auto slot) { return accumulate_kernel<slot()>; }), 0, size}));
    }
  }

  void run(const accumulate_job& job, address /*scratch*/, const destination& on) const override {
    const lane_grid grid{job.shape, job.from, job.shape.length};
    const accumulate_arguments arguments{job, stored_as(job.math, job.math.from),
                                         stored_as(job.math, job.math.to), grid};
    kernel_chain{loader_, on.stream}.launch(smallest_for(kernels_, size_of(job.math.accumulator)),
                                            grid.tasks(job.shape.length), arguments);
  }

 private:
  kernel_loader loader_;
  sized_kernels<accumulate_arguments> kernels_;
};

}  // namespace

template <>
loaded<accumulate_job> load<accumulate_job>(int device) {
  return std::make_unique<accumulate_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
