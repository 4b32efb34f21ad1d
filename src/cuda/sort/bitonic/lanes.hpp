#pragma once

#include "cuda/sort/methods.hpp"

namespace stridewise::detail::cuda {

/// For lanes of up to `longest_network_lane` keys, in any layout. It takes no scratch.
class bitonic_sort final : public sort_method {
 public:
  /// Loads the kernels into the current context.
  explicit bitonic_sort(const kernel_loader& loader);

  /// A job that does not fit is refused here, before anything is written.
  index_t scratch_bytes(const sort_job& job) const override;
  void run(const sort_job& job, address /*scratch*/, const destination& on) const override {
    run_from(0, job, on);
  }
  /// Writes the records from place `first` on. Unless that is 0, the job keeps only one.
  void run_from(index_t first, const sort_job& job, const destination& on) const;

 private:
  kernel_loader loader_;
};

}  // namespace stridewise::detail::cuda
