#include "core/jobs/copy_first.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"
#include "cuda/tile/launch.cuh"

namespace stridewise::detail::cuda {
namespace {

struct copy_first_arguments {
  device_count count;
  index_t length;
  index_t word_size;
  tile_plan<3> plan;
};

__global__ void __launch_bounds__(tile_threads)
    copy_first_kernel(const __grid_constant__ copy_first_arguments job) {
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor from{job.plan, tiling::from};
  const tile_cursor position{job.plan, tiling::indices};
  const index_t count = job.count.read(job.length);
  with_word(job.word_size, [&]<class Word>(Word) {
#pragma unroll
    for (int step = 0; step < map_steps; ++step) {
      if (to.lands_inside(step) && position.offset(step) < count) {
        *to.element<Word>(step) = *from.element<Word>(step);
      }
    }
  });
}

class copy_first_runner final : public runner<copy_first_job> {
 public:
  copy_first_runner() { load_tile_kernel(copy_first_kernel); }

  void run(const copy_first_job& job, address /*scratch*/, const destination& on) const override {
    tiling tiles = job.tiles();
    const tiling::axis_order order = tiles.order_of(tiling::to);
    tiles.grow(tiles.order_of(tiling::from), order,
               [&] { return steps_in(tiles, order) <= map_steps; });
    copy_first_arguments arguments{
        job.count, job.shape.length, job.element.size,
        make_plan<3>(tiles, {{{job.to.origin, &order}, {job.from.origin, &order}, {{}, &order}}},
                     order, {})};
    launch_tiles(copy_first_kernel, arguments, 0, on.stream);
  }
};

}  // namespace

template <>
loaded<copy_first_job> load<copy_first_job>(int /*device*/) {
  return std::make_unique<copy_first_runner>();
}

}  // namespace stridewise::detail::cuda
