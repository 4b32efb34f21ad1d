#pragma once

#include "cuda/sort/methods.hpp"
#include "cuda/sort/sample_sort/kernels.hpp"

#include <cuda_runtime_api.h>

#include <array>

namespace stridewise::detail::cuda {

/// How one job is sorted, and where its work is kept.
struct sample_sort_plan {
  const sort_kernel* partition = nullptr;
  const sort_kernel* local_sort = nullptr;
  sort_round first;  ///< Without what differs between rounds.
  int rounds = 0;
  /// For each round, and then the local sort: its lists, and the most that they can hold.
  std::array<work_list, max_rounds + 1> lists;
  std::array<index_t, max_rounds + 1> most_segments{};
  std::array<index_t, max_rounds + 1> most_tasks{};
  std::array<std::uint16_t*, 2> run_entries{};
  /// Records go back and forth between these, so that the last round writes the first of them.
  std::array<record_buffer, 2> buffers;
  scratch_layout before_buffers;  ///< They come last in the scratch.
  index_t scratch_bytes = 0;
};

/// Partitions lanes or segments until a block can sort each part. docs/sorting.md explains how.
class sample_sorter final : public sort_method {
 public:
  explicit sample_sorter(const kernel_loader& loader);

  index_t scratch_bytes(const sort_job& job) const override {
    return plan(job, unplaced_scratch()).scratch_bytes;
  }
  void run(const sort_job& job, address scratch, const destination& on) const override {
    sort(job, plan(job, scratch), on.stream);
  }

  /// Its scratch follows the `parts` that are there already. A job with segments leaves it to the
  /// caller to give the lists cleared counters, and to list the segments that are longer than
  /// `longest_unlisted`. Throws `limit_error` if no kernel fits the device.
  sample_sort_plan plan(const sort_job& job, address scratch, scratch_layout parts = {},
                        index_t longest_unlisted = 0) const;
  void sort(const sort_job& job, const sample_sort_plan& plan, cudaStream_t stream) const;

  /// How many rounds of partitioning the job takes.
  int rounds_for(const sort_job& job) const;

 private:
  struct kernel_set {
    kernel_sizes splitters;
    kernel_sizes partitions;
    sort_kernel listing;
    kernel_sizes local_sorts;
  };

  template <class Code, bool Stable>
  kernel_set load() const;
  const kernel_set& kernels_for(const sort_job& job) const;
  bool suits_long_lane_kernel(const sort_job& job) const;
  void choose_sizes(const sort_job& job, sample_sort_plan& plan) const;
  void bound_lists(const sort_job& job, index_t longest_unlisted, sample_sort_plan& plan) const;
  void partition(const sort_job& job, const sample_sort_plan& plan, int number, sort_round& round,
                 kernel_chain& chain) const;

  kernel_loader loader_;
  sort_kernel long_lanes_;
  std::array<kernel_set, 4> kernels_;  ///< For 32 and 64 bits, each not stable and then stable.
};

}  // namespace stridewise::detail::cuda
