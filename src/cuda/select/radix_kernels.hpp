#pragma once

#include "cuda/select/radix_plan.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {

/// The compiled forms of a radix select.
template <class Code, radix_layout Layout>
struct radix_form {
  using code = Code;
  static constexpr bool is_shared = Layout == radix_layout::shared_lanes;
  static constexpr bool is_large = Layout == radix_layout::large_blocks;
  static constexpr int threads = threads_of(Layout);
  static constexpr int warps = threads / warp_threads;
  static constexpr int blocks = select_blocks * select_threads / threads;
  static constexpr int items = (is_large ? large_tile_bytes / threads : 64) / sizeof(Code);
};

/// A kernel in all those forms. Its `Arguments` have a `plan`, and the number of the `pass`.
template <class Arguments>
class radix_kernels {
 public:
  /// Loads `kernel_of(form)` for each.
  template <class Function>
  radix_kernels(const kernel_loader& loader, Function kernel_of)
      : kernels_{forms_of<std::uint32_t>(kernel_of), forms_of<std::uint64_t>(kernel_of)},
        starts_early_(loader.starts_early) {
    for (const auto& layouts : kernels_) {
      for (auto* const kernel : layouts) {
        const bool is_large = kernel == layouts[static_cast<int>(radix_layout::large_blocks)];
        load_kernel(kernel, is_large ? most_cached_tiles(loader) * large_tile_bytes : 0);
      }
    }
  }

  /// Shared lanes take a launch for each pass, and so many more.
  void launch(Arguments arguments, int more_launches, cudaStream_t stream) const {
    const radix_plan& plan = arguments.plan;
    const bool is_shared = plan.layout == radix_layout::shared_lanes;
    if (is_shared) {
      check(cudaMemsetAsync(plan.shared_lanes, 0, plan.cleared_bytes, stream), "clearing scratch");
    }
    for (; arguments.pass < (is_shared ? plan.most_passes + more_launches : 1); ++arguments.pass) {
      launch_kernel(kernels_[arguments.from.key_size / 8][static_cast<int>(plan.layout)],
                    plan.blocks, threads_of(plan.layout), plan.cached_tiles * large_tile_bytes,
                    stream, arguments, starts_early_ && (!is_shared || arguments.pass > 0));
    }
  }

 private:
  using for_each_layout = std::array<void (*)(Arguments), 3>;

  template <class Code, class Function>
  static for_each_layout forms_of(Function kernel_of) {
    return {kernel_of(radix_form<Code, radix_layout::small_blocks>{}),
            kernel_of(radix_form<Code, radix_layout::large_blocks>{}),
            kernel_of(radix_form<Code, radix_layout::shared_lanes>{})};
  }

  std::array<for_each_layout, 2> kernels_;  ///< For codes of 32 and 64 bits.
  bool starts_early_;
};

}  // namespace stridewise::detail::cuda
