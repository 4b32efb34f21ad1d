#include "core/jobs/gather.hpp"
#include "cuda/raise.cuh"
#include "cuda/runner.hpp"
#include "cuda/tile/cursor.cuh"
#include "cuda/tile/launch.cuh"

namespace stridewise::detail::cuda {
namespace {

struct gather_arguments {
  indexed_axis axis;
  fault_sink faults;
  tile_plan<3> plan;
};

template <class Word>
__global__ void __launch_bounds__(tile_threads)
    gather_kernel(const __grid_constant__ gather_arguments job) {
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor from{job.plan, tiling::from};
  const tile_cursor indices{job.plan, tiling::indices};
  const auto for_each_step = [&](auto f) {
#pragma unroll
    for (int step = 0; step < gather_steps; ++step) {
      if (to.lands_inside(step)) f(step);
    }
  };
  index_t stray = 0;  // An index out of range, which 0 never is.

  index_t chosen[gather_steps];
  job.axis.with_index_type([&]<class Index>(Index) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    for_each_step([&](int step) { chosen[step] = *indices.element<Index>(step); });
  });
  Word words[gather_steps];
  for_each_step([&](int step) {
    const index_t position = job.axis.position(chosen[step]);
    if (position < 0) stray = chosen[step];
    words[step] =
        *add_bytes(from.element<Word>(step), position < 0 ? 0 : position * job.axis.stride);
  });
  for_each_step([&](int step) { *to.element<Word>(step) = words[step]; });
  // The record is across the bus, so one thread of a warp is enough.
  const unsigned with_strays = __ballot_sync(whole_warp, stray != 0);
  if (__ffs(static_cast<int>(with_strays)) - 1 == static_cast<int>(threadIdx.x) % warp_threads) {
    raise(job.faults, job.axis.out_of_range(stray));
  }
}

template <class Function>
void with_kernel(index_t word_size, Function f) {
  if (word_size == sizeof(uint4)) return f(gather_kernel<uint4>);
  with_unsigned(word_size, [&]<class Word>(Word) { f(gather_kernel<Word>); });
}

class gather_runner final : public runner<gather_job> {
 public:
  gather_runner() {
    for (const int size : {1, 2, 4, 8, 16}) with_kernel(size, load_tile_kernel<gather_arguments>);
  }

  void run(const gather_job& job, address /*scratch*/, const destination& on) const override {
    tiling tiles{job, job.element.size, job.indices};
    const tiling::axis_order order = tiles.order_of(tiling::to);
    // Tiles that pick from the same few lanes run together, and find them in the caches.
    tiling::axis_order grid_order;
    for (const bool same_lanes : {true, false}) {
      for (const int number : order) {
        if ((tiles.axes()[number].strides[tiling::from] == 0) == same_lanes)
          grid_order.push_back(number);
      }
    }
    const tiling::axis_order index_order = tiles.order_of(tiling::indices);
    tiles.grow(index_order == order ? grid_order : index_order, order,
               [&] { return steps_in(tiles, order) <= gather_steps; });

    gather_arguments arguments{
        job.axis, on.faults_of(job.call),
        make_plan<3>(
            tiles,
            {{{job.to.origin, &order}, {job.from.origin, &order}, {job.indices.origin, &order}}},
            grid_order, {})};
    with_kernel(job.element.size,
                [&](auto* kernel) { launch_tiles(kernel, arguments, 0, on.stream); });
  }
};

}  // namespace

template <>
loaded<gather_job> load<gather_job>(int /*device*/) {
  return std::make_unique<gather_runner>();
}

}  // namespace stridewise::detail::cuda
