#pragma once

#include <stridewise/queue.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>

namespace stridewise::detail::cuda {

/// Memory in the current context, whose release waits for the device. Null if there is not enough.
std::shared_ptr<void> allocate_block(int device, std::size_t bytes);

/// A queue's scratch. What is taken while its stream is captured belongs to the graph.
class scratch_pool : public scratch_allocator {
 public:
  /// Returns idle memory to the device.
  virtual void trim() = 0;
};

std::unique_ptr<scratch_pool> make_scratch_pool(int device, cudaStream_t stream);

}  // namespace stridewise::detail::cuda
