#include "core/jobs/gather.hpp"
#include "cuda/gather/rows.hpp"
#include "cuda/runner.hpp"
#include "cuda/tile/indices.cuh"
#include "cuda/tile/launch.cuh"

namespace stridewise::detail::cuda {
namespace {

struct gather_arguments {
  indexed_axis axis;
  device_count count;
  const std::byte* first_index;
  index_t index_count;
  fault_sink faults;
  tile_plan<3> plan;
};

template <class Word>
__global__ void __launch_bounds__(tile_threads)
    gather_kernel(const __grid_constant__ gather_arguments job) {
  const tile_cursor to{job.plan, tiling::to};
  const tile_cursor from{job.plan, tiling::from};
  const tile_cursor indices{job.plan, tiling::indices};
  const std::byte* const end =
      job.first_index + job.count.read(job.index_count) * job.axis.index_size;
  const step_set steps{[&](int step) {
    return to.lands_inside(step) &&
           (!job.count.present() || indices.element<std::byte>(step) < end);
  }};
  const step_values<index_t> chosen = load_indices(indices, steps, job.axis);
  index_t stray = 0;
  step_values<Word> words;
  steps.for_each([&](int step) {
    const index_t position = job.axis.position(chosen[step]);
    if (position < 0) stray = chosen[step];
    words[step] =
        *add_bytes(from.element<Word>(step), position < 0 ? 0 : position * job.axis.stride);
  });
  steps.for_each([&](int step) { *to.element<Word>(step) = words[step]; });
  raise_stray_index(job.faults, job.axis, stray);
}

auto* kernel_for(index_t word_size) {
  return with_word(word_size, []<class Word>(Word) { return gather_kernel<Word>; });
}

class gather_runner final : public runner<gather_job> {
 public:
  gather_runner() {
    for (const int size : word_sizes) load_tile_kernel(kernel_for(size));
  }

  void run(const gather_job& job, address scratch, const destination& on) const override {
    if (job.element.count >= fewest_words_in_row) return rows_->run(job, scratch, on);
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
        job.axis,
        job.count,
        job.first_index.pointer(),
        job.index_count,
        on.faults_of(job.call),
        make_plan<3>(
            tiles,
            {{{job.to.origin, &order}, {job.from.origin, &order}, {job.indices.origin, &order}}},
            grid_order, {})};
    launch_tiles(kernel_for(job.element.size), arguments, 0, on.stream);
  }

 private:
  loaded<gather_job> rows_ = load_row_gather();
};

}  // namespace

template <>
loaded<gather_job> load<gather_job>(int /*device*/) {
  return std::make_unique<gather_runner>();
}

}  // namespace stridewise::detail::cuda
