#include "core/jobs/check_indices.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/indices.cuh"
#include "cuda/tile/launch.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

struct check_arguments {
  indexed_axis axis;
  index_t position_size;  ///< 0 if none are written.
  std::int64_t* validity;
  fault_sink faults;
  tile_plan<2> plan;
};

__global__ void __launch_bounds__(tile_threads)
    check_kernel(const __grid_constant__ check_arguments job) {
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor indices{job.plan, tiling::from};
  const step_set steps{[&](int step) { return to.lands_inside(step); }};
  step_values<index_t> positions = load_indices(indices, steps, job.axis);
  index_t stray = 0;
  steps.for_each([&](int step) {
    const index_t index = positions[step];
    positions[step] = job.axis.position(index);
    if (positions[step] < 0) stray = index;
  });
  if (job.position_size > 0) {
    with_unsigned(job.position_size, [&]<class Bits>(Bits) {
      steps.for_each(
          [&](int step) { *to.element<Bits>(step) = static_cast<Bits>(positions[step]); });
    });
  }
  if (stray != 0) *job.validity = 0;
  raise_stray_index(job.faults, job.axis, stray);
}

class check_runner final : public runner<check_indices_job> {
 public:
  check_runner() { load_tile_kernel(check_kernel); }

  void run(const check_indices_job& job, address /*scratch*/,
           const destination& on) const override {
    const operand& to = job.positions.present() ? job.positions : job.indices;
    tiling tiles{job.shape, to, job.indices};
    const tiling::axis_order order = tiles.order_of(tiling::to);
    tiles.grow(tiles.order_of(tiling::from), order,
               [&] { return steps_in(tiles, order) <= gather_steps; });
    const check_arguments arguments{
        job.axis, job.position_size, reinterpret_cast<std::int64_t*>(job.validity.pointer()),
        on.faults_of(job.call),
        make_plan<2>(tiles, {{{to.origin, &order}, {job.indices.origin, &order}}}, order, {})};
    launch_tiles(check_kernel, arguments, 0, on.stream);
  }
};

}  // namespace

template <>
loaded<check_indices_job> load<check_indices_job>(int /*device*/) {
  return std::make_unique<check_runner>();
}

}  // namespace stridewise::detail::cuda
