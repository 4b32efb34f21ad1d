#pragma once

#include "keys.hpp"

#include <algorithm>
#include <functional>
#include <vector>

namespace benchmarks {

/// Collects times on the device.
class stopwatch {
 public:
  explicit stopwatch(sw::queue& q) : stream_(sw::cuda::native(q)) {
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  ~stopwatch() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }

  void time(const std::function<void()>& work) {
    check(cudaStreamSynchronize(stream_));
    check(cudaEventRecord(start_, stream_));
    work();
    check(cudaEventRecord(stop_, stream_));
    check(cudaEventSynchronize(stop_));
    check(cudaEventElapsedTime(&times_.emplace_back(), start_, stop_));
  }

  /// In milliseconds, leaving out the first run, which warms up.
  double median() {
    std::sort(times_.begin() + 1, times_.end());
    return times_[(times_.size() + 1) / 2];
  }

 private:
  cudaStream_t stream_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  std::vector<float> times_;
};

}  // namespace benchmarks
