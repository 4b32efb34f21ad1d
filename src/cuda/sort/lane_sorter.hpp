#pragma once

#include "cuda/sort/grid_kernel.hpp"
#include "cuda/sort/lane_state.hpp"
#include "cuda/sort/long_sorter.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {

struct digit_kernel_info : grid_kernel {
  int keys_per_warp = 0;  ///< How many keys of a tile each warp takes.
  int widest_word = 0;
};

/// The kernels for one key width.
struct lane_kernels {
  grid_kernel rank;
  grid_kernel counting;
  int counting_slices = 1;                  ///< Its blocks come in groups of so many.
  std::array<digit_kernel_info, 3> digits;  ///< One for each `tile_shape`.
};

/// Defined for each key width in a file of its own, so that they compile side by side.
template <class Key>
lane_kernels describe_lane_kernels();

/// Sorts a job of one lane with the whole device.
class lane_sorter {
 public:
  /// `buckets` must outlive it.
  lane_sorter(const long_sorter& buckets, int shared_limit, int processors);

  /// Whether the job is one lane, for which a kernel here suits and fits the device.
  bool takes(const sort_job& job) const;

  index_t scratch_bytes(const sort_job& job) const;
  void sort(const sort_job& job, address scratch, cudaStream_t stream) const;

 private:
  enum class method : std::uint8_t { none, ranks, counting_sort, digits, buckets_or_digits };

  method choose(const sort_job& job) const;
  const lane_kernels& kernels_for(const sort_job& job) const;
  const digit_kernel_info& digit_kernel_for(const sort_job& job) const;

  const long_sorter& buckets_;
  std::array<lane_kernels, 4> kernels_;
};

}  // namespace stridewise::detail::cuda
