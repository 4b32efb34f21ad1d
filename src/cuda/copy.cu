#include "core/jobs/copy.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"
#include "cuda/tile/launch.cuh"

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

struct copy_arguments {
  stored_type word;
  tile_plan<2> plan;
};

template <int Size>
__global__ void __launch_bounds__(tile_threads)
    copy_kernel(const __grid_constant__ copy_arguments job) {
  load_tile<slot_of<Size>>({job.plan, tiling::from}, job.word);
  const tile_cursor to{job.plan, tiling::to};
  await_tile();
  store_tile<slot_of<Size>>(to, job.word);
}

auto* kernel_for(index_t size) {
  return with_slot_size(size, [](auto slot) { return copy_kernel<slot()>; });
}

bool is_on_device(const operand& part) {
  return attributes_of(part.origin.pointer()).type == cudaMemoryTypeDevice;
}

class copy_runner final : public runner<copy_job> {
 public:
  copy_runner() {
    for (const int size : slot_sizes) load_tile_kernel(kernel_for(size));
  }

  void run(const copy_job& job, address /*scratch*/, const destination& on) const override {
    // From host to host, CUDA's own copy would wait for the stream.
    if (job.shape.size() == 1 && (is_on_device(job.from) || is_on_device(job.to))) {
      return check(cudaMemcpyAsync(job.to.origin.pointer(), job.from.origin.pointer(),
                                   job.element.bytes(), cudaMemcpyDefault, on.stream),
                   "copying");
    }
    const index_t slot_size = std::max<index_t>(job.element.size, 4);
    tiling tiles{job, job.element.size};
    const tiling::axis_order reading = tiles.order_of(tiling::from);
    const tiling::axis_order writing = tiles.order_of(tiling::to);
    const index_t steps =
        std::min<index_t>(copy_tile_bytes / (tile_threads * job.element.size), max_steps);
    tiles.grow(writing, reading, [&] {
      return std::max(steps_in(tiles, reading), steps_in(tiles, writing)) <= steps;
    });

    tiling::buffer slots = tiles.buffer_for(reading, writing, slot_size, 4 * warp_threads);
    copy_arguments arguments{
        {find_dtype(number_kind::unsigned_, job.element.size), job.element.size < slot_size},
        make_plan<2>(tiles, {{{job.to.origin, &writing}, {job.from.origin, &reading}}}, writing,
                     slots.strides)};
    launch_tiles(kernel_for(slot_size), arguments, slots.bytes, on.stream);
  }
};

}  // namespace

template <>
loaded<copy_job> load<copy_job>(int /*device*/) {
  return std::make_unique<copy_runner>();
}

}  // namespace stridewise::detail::cuda
