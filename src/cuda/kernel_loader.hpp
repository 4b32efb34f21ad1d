#pragma once

#include "cuda/hardware.hpp"
#include "cuda/runtime.hpp"

#include <algorithm>
#include <vector>

// Kernels of `block_threads` that are compiled in several sizes, and how they are loaded and
// launched.

namespace stridewise::detail::cuda {

/// The kernels are built for so many blocks on each multiprocessor, which gives a thread 64
/// registers.
inline constexpr int blocks_per_processor = 2;

template <class Arguments>
struct sized_kernel {
  void (*function)(Arguments) = nullptr;
  int shared_bytes = 0;     ///< Without any that a launch adds.
  int size = 0;             ///< The most keys that a block takes at once.
  int resident_blocks = 0;  ///< On the whole device, once it is loaded.
};

/// From the smallest up. Small ones answer sooner, and large ones get more done.
template <class Arguments>
using sized_kernels = std::vector<sized_kernel<Arguments>>;

/// The first that takes so many keys, or else the largest.
template <class Arguments>
const sized_kernel<Arguments>& smallest_for(const sized_kernels<Arguments>& sizes, index_t keys) {
  return *std::find_if(sizes.begin(), sizes.end() - 1,
                       [&](const auto& kernel) { return kernel.size >= keys; });
}

/// Loads kernels into the current context.
struct kernel_loader {
  int device = 0;
  int shared_limit = 0;  ///< For a block.
  int processors = 0;
  bool starts_early = false;

  /// So many blocks run at once.
  index_t wave() const { return index_t{processors} * blocks_per_processor; }

  /// Keeps those that fit the device, or else the smallest. A launch may add `more_bytes(kernel)`.
  template <class Arguments, class MoreBytes>
  sized_kernels<Arguments> load(sized_kernels<Arguments> sizes, MoreBytes more_bytes) const {
    for (sized_kernel<Arguments>& kernel : sizes) {
      const int bytes = kernel.shared_bytes + more_bytes(kernel);
      if (bytes > shared_limit) continue;
      load_kernel(kernel.function, bytes);
      kernel.resident_blocks = processors * resident_blocks(kernel.function, block_threads, bytes);
    }
    while (sizes.size() > 1 && sizes.back().resident_blocks == 0) sizes.pop_back();
    return sizes;
  }

  template <class Arguments>
  sized_kernels<Arguments> load(const sized_kernels<Arguments>& sizes) const {
    return load(sizes, [](const auto& /*kernel*/) { return 0; });
  }

  template <class Arguments>
  sized_kernel<Arguments> load(const sized_kernel<Arguments>& kernel) const {
    return load(sized_kernels<Arguments>{kernel}).front();
  }

  /// Throws `limit_error` if a block cannot have so much.
  void require_shared_memory(int bytes) const {
    detail::require<limit_error>(bytes <= shared_limit, "sort: a block needs ", bytes,
                                 " bytes, which exceeds local_memory_bytes ", shared_limit,
                                 " on cuda:", device);
  }
};

/// For the current context.
kernel_loader loader_for(int device);

/// Launches kernels that each begin with `follow_earlier_kernel`, so each but the first can start
/// early.
class kernel_chain {
 public:
  kernel_chain(const kernel_loader& loader, cudaStream_t stream)
      : can_start_early_(loader.starts_early), stream_(stream) {}

  template <class Arguments>
  void launch_all(const sized_kernel<Arguments>& kernel, index_t blocks, const Arguments& arguments,
                  int more_bytes = 0) {
    launch_kernel(kernel.function, blocks, block_threads, kernel.shared_bytes + more_bytes, stream_,
                  arguments, starts_early_);
    starts_early_ = can_start_early_;
  }

  /// For blocks that loop over their tasks: no more than run at once.
  template <class Arguments>
  void launch(const sized_kernel<Arguments>& kernel, index_t tasks, const Arguments& arguments,
              int more_bytes = 0) {
    launch_all(kernel, std::clamp<index_t>(tasks, 1, kernel.resident_blocks), arguments,
               more_bytes);
  }

 private:
  bool can_start_early_;
  bool starts_early_ = false;
  cudaStream_t stream_;
};

}  // namespace stridewise::detail::cuda
