#pragma once

#include "core/jobs/all.hpp"
#include "cuda/faults.hpp"
#include "cuda/sort/lane_sorter.hpp"
#include "cuda/sort/long_sorter.hpp"
#include "cuda/sort/network_job.hpp"

#include <cuda_runtime_api.h>

namespace stridewise::detail::cuda {

/// Chooses the method for each sort, and launches it in the context that was current at first.
class device_sorter {
 public:
  explicit device_sorter(int device);
  device_sorter(const device_sorter&) = delete;
  device_sorter& operator=(const device_sorter&) = delete;

  static sort_limits limits(index_t element_size);
  index_t scratch_bytes(const sort_job& job) const;
  void sort(const sort_job& job, std::byte* scratch, const fault_sink& faults,
            cudaStream_t stream) const;

 private:
  /// Throws `limit_error` if not even half a tile fits the device.
  network_job network_for(const sort_job& job) const;
  bool suits_network(const sort_job& job) const;
  bool suits_whole_device(const sort_job& job) const;
  void sort_segments(const sort_job& job, address scratch, const fault_sink& faults,
                     cudaStream_t stream) const;

  int device_;
  int shared_limit_;
  int processors_;
  long_sorter long_sorter_;
  lane_sorter lane_sorter_;
};

}  // namespace stridewise::detail::cuda
