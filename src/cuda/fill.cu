#include "core/jobs/fill.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"
#include "cuda/tile/launch.cuh"

#include <cstring>

namespace stridewise::detail::cuda {
namespace {

struct fill_arguments {
  index_t word_size;
  tile_plan<2> plan;  ///< `from` walks the value, from address 0.
  uint4 value[fill_job::max_bytes / sizeof(uint4)];
};

__global__ void __launch_bounds__(tile_threads)
    fill_kernel(const __grid_constant__ fill_arguments job) {
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor from{job.plan, tiling::from};
  with_word(job.word_size, [&]<class Word>(Word) {
    const auto* const value = reinterpret_cast<const Word*>(job.value);
    to.for_each_step(
        [&](int step) { *to.element<Word>(step) = *add_bytes(value, from.offset(step)); });
  });
}

class fill_runner final : public runner<fill_job> {
 public:
  fill_runner() { load_tile_kernel(fill_kernel); }

  void run(const fill_job& job, address /*scratch*/, const destination& on) const override {
    tiling tiles{job, job.element.size};
    const tiling::axis_order order = tiles.order_of(tiling::to);
    tiles.grow(order, order, [&] { return steps_in(tiles, order) <= fill_steps; });

    fill_arguments arguments{
        job.element.size,
        make_plan<2>(tiles, {{{job.to.origin, &order}, {{}, &order}}}, order, {}),
        {}};
    std::memcpy(arguments.value, job.from.origin.pointer(), job.element.bytes());
    launch_tiles(fill_kernel, arguments, 0, on.stream);
  }
};

}  // namespace

template <>
loaded<fill_job> load<fill_job>(int /*device*/) {
  return std::make_unique<fill_runner>();
}

}  // namespace stridewise::detail::cuda
