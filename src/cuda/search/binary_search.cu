// A thread bisects its lane's table for one value. Nothing is prepared, so it suits few values.

#include "cuda/lane_grid.cuh"
#include "cuda/search/methods.hpp"

namespace stridewise::detail::cuda {
namespace {

struct search_arguments {
  search_job job;
  lane_grid grid;
};

template <class Key>
__device__ index_t position_of(const search_job& job, index_t lane, index_t item) {
  const key_order<Key> order = job.parts.order.as<Key>();
  const strided_ptr<Key> table = job.shape.walk<Key>(job.table, lane);
  const Key* const value = &job.shape.walk<Key>(job.values, lane)[item];
  const Key first_code = order.canonical(value[0]);
  return first_where(index_t{0}, job.table_length, [&](index_t position) {
    const Key* const key = &table[position];
    Key own = order.canonical(key[0]);
    Key sought = first_code;
    for (index_t part = 1; own == sought && part < job.parts.count; ++part) {
      own = order.canonical(key[part]);
      sought = order.canonical(value[part]);
    }
    return job.passes_ties ? sought < own : sought <= own;
  });
}

__global__ void __launch_bounds__(block_threads, blocks_per_processor)
    binary_search_kernel(const __grid_constant__ search_arguments given) {
  const search_job& job = given.job;
  given.grid.for_each(job.shape.length, [&](index_t lane, index_t item) {
    const index_t position = with_unsigned(
        job.parts.size, [&]<class Key>(Key) { return position_of<Key>(job, lane, item); });
    lane_of(job.shape, job.indices, lane, job.index_size).put(item, position);
  });
}

class binary_search final : public runner<search_job> {
 public:
  explicit binary_search(const kernel_loader& loader)
      : loader_(loader),
        kernel_(loader.load(sized_kernel<search_arguments>{binary_search_kernel})) {}

  void run(const search_job& job, address /*scratch*/, const destination& on) const override {
    const lane_grid grid{job.shape, job.indices, job.shape.length};
    kernel_chain{loader_, on.stream}.launch(kernel_, grid.tasks(job.shape.length),
                                            search_arguments{job, grid});
  }

 private:
  kernel_loader loader_;
  sized_kernel<search_arguments> kernel_;
};

}  // namespace

loaded<search_job> load_binary_search(const kernel_loader& loader) {
  return std::make_unique<binary_search>(loader);
}

}  // namespace stridewise::detail::cuda
