#include "core/jobs/scatter.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/indices.cuh"
#include "cuda/tile/launch.cuh"

namespace stridewise::detail::cuda {
namespace {

struct scatter_arguments {
  indexed_axis axis;
  index_t next_index;  ///< In bytes, or 0 if no index repeats.
  device_count validity;
  tile_plan<3> plan;
};

template <class Word>
__global__ void __launch_bounds__(tile_threads)
    scatter_kernel(const __grid_constant__ scatter_arguments job) {
  if (job.validity.read(1) == 0) return;
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor from{job.plan, tiling::from};
  const tile_cursor indices{job.plan, tiling::indices};
  const step_set inside{[&](int step) { return from.lands_inside(step); }};
  const step_values<index_t> own = load_indices(indices, inside, job.axis);
  step_values<index_t> next{};
  if (job.next_index != 0) next = load_indices(indices, inside, job.axis, job.next_index);
  const step_set winners{[&](int step) {
    return inside.has(step) && job.axis.position(own[step]) >= 0 &&
           (job.next_index == 0 || own[step] != next[step]);
  }};
  step_values<Word> words;
  winners.for_each([&](int step) { words[step] = *from.element<Word>(step); });
  winners.for_each([&](int step) {
    *add_bytes(to.element<Word>(step), job.axis.position(own[step]) * job.axis.stride) =
        words[step];
  });
}

auto* kernel_for(index_t word_size) {
  return with_word(word_size, []<class Word>(Word) { return scatter_kernel<Word>; });
}

class scatter_runner final : public runner<scatter_job> {
 public:
  scatter_runner() {
    for (const int size : word_sizes) load_tile_kernel(kernel_for(size));
  }

  void run(const scatter_job& job, address /*scratch*/, const destination& on) const override {
    tiling tiles{job, job.element.size, job.indices};
    const tiling::axis_order order = tiles.order_of(tiling::from);
    tiles.grow(order, order, [&] { return steps_in(tiles, order) <= gather_steps; });
    const scatter_arguments arguments{
        job.axis, job.indices_repeat == scatter_job::repeats::together ? job.indices.stride : 0,
        job.validity,
        make_plan<3>(
            tiles,
            {{{job.to.origin, &order}, {job.from.origin, &order}, {job.indices.origin, &order}}},
            order, {})};
    launch_tiles(kernel_for(job.element.size), arguments, 0, on.stream);
  }
};

}  // namespace

template <>
loaded<scatter_job> load<scatter_job>(int /*device*/) {
  return std::make_unique<scatter_runner>();
}

}  // namespace stridewise::detail::cuda
