#pragma once

#include "core/layout/scratch_layout.hpp"
#include "cuda/sort/grid_kernel.hpp"
#include "cuda/sort/state.hpp"

#include <cuda_runtime_api.h>

#include <array>

namespace stridewise::detail::cuda {

/// One compiled form of the sort kernel, with what the host must know of it.
struct sort_kernel_info : grid_kernel {
  int tile_size = 0;
  int bucket_capacity = 0;
  bool may_be_estimated = false;
};

/// The form that suits a GPU with so much shared memory for a block. Defined for each key width in
/// a file of its own, so that they compile side by side.
template <class Key>
sort_kernel_info describe_sort_kernel(bool stable, int shared_limit);

[[noreturn]] void refuse_shared_memory(int needed, int limit, int device);

/// Whether the keys need no encoding, as unsigned ones that ascend.
bool keys_are_codes(const sort_job& job);

/// Points `list` at room for `count` entries, after the `parts` that are in `scratch` already.
template <class T>
void take_list(address scratch, scratch_layout& parts, T*& list, index_t count) {
  list = reinterpret_cast<T*>((scratch + parts.add(count, sizeof(T))).pointer());
}

/// Sets the spare and home buffers of `state`.
void lay_out_buffers(const sort_job& job, address scratch, scratch_layout& parts,
                     sort_state& state);

/// Where the long sort of a job keeps its work. Buffers for records come last in the scratch.
struct long_sort_plan {
  sort_state state;
  index_t segment_capacity = 0;
  index_t bucket_list_capacity = 0;
  scratch_layout before_buffers;
  index_t scratch_bytes = 0;
};

/// The kernel that partitions lanes or segments until a block can sort each part.
class long_sorter {
 public:
  long_sorter(int device, int shared_limit, int processors);

  /// Throws `limit_error` if it does not fit the device.
  const sort_kernel_info& kernel_for(const sort_job& job) const;

  /// Its scratch follows the `parts` that are there already.
  long_sort_plan plan(const sort_job& job, address scratch, scratch_layout parts) const;
  void launch(const sort_job& job, sort_state state, cudaStream_t stream) const;

 private:
  int device_;
  int shared_limit_;
  std::array<sort_kernel_info, 8> kernels_;
};

}  // namespace stridewise::detail::cuda
