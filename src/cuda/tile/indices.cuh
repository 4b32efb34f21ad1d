#pragma once

#include "core/jobs/indexed_axis.hpp"
#include "cuda/block/thread.cuh"
#include "cuda/raise.cuh"
#include "cuda/tile/cursor.cuh"

#include <array>
#include <cstdint>

// What the kernels that follow a tile of indices share.

namespace stridewise::detail::cuda {

template <class T>
using step_values = std::array<T, gather_steps>;

/// Some of a thread's steps through its tile.
class step_set {
 public:
  template <class Predicate>
  __device__ explicit step_set(Predicate holds) {
    unrolled<gather_steps>([&](int step) { has_[step] = holds(step); });
  }

  __device__ bool has(int step) const { return has_[step]; }

  template <class Function>
  __device__ void for_each(Function f) const {
    unrolled<gather_steps>([&](int step) {
      if (has_[step]) f(step);
    });
  }

 private:
  bool has_[gather_steps];
};

/// The indices that lie `offset` bytes after the cursor's.
__device__ inline step_values<index_t> load_indices(const tile_cursor& indices,
                                                    const step_set& steps, const indexed_axis& axis,
                                                    index_t offset = 0) {
  step_values<index_t> loaded{};
  axis.with_index_type([&]<class Index>(Index) {
    steps.for_each([&](int step) {
      loaded[step] = widen<index_t>(*add_bytes(indices.element<Index>(step), offset));
    });
  });
  return loaded;
}

}  // namespace stridewise::detail::cuda
