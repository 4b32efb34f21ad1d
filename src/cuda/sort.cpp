// Chooses the method from the length of the lanes or segments; docs/sorting.md has the table.
//
// A network's tile takes neighbouring lanes together, so it reads and writes any layout in whole
// sectors for as long as enough lanes fit. Core transposes longer lanes that cross.

#include "cuda/sort.hpp"

#include "cuda/driver.hpp"
#include "cuda/sort/bitonic/job.hpp"
#include "cuda/sort/bitonic/lanes.hpp"
#include "cuda/sort/methods.hpp"
#include "cuda/sort/sample_sort/host.hpp"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

class sort_runner final : public runner<sort_job> {
 public:
  explicit sort_runner(const kernel_loader& loader)
      : wave_(loader.wave()),
        sample_sort_(loader),
        segmented_sort_(load_segmented_sort(loader, sample_sort_)),
        bitonic_sort_(loader),
        enumeration_sort_(load_enumeration_sort(loader)),
        counting_sort_(load_counting_sort(loader)),
        radix_sort_(load_radix_sort(loader)) {}

  index_t scratch_bytes(const sort_job& job) const override {
    return method_for(job).scratch_bytes(job);
  }
  void run(const sort_job& job, address scratch, const destination& on) const override {
    method_for(job).run(job, scratch, on);
  }

 private:
  const sort_method& method_for(const sort_job& job) const {
    const lanes& shape = job.shape;
    if (job.segments.present()) return *segmented_sort_;
    if (shape.length <= (shape.count <= wave_ ? longest_of_few_lanes : longest_for_network(job)))
      return bitonic_sort_;
    if (shape.count == 1 && enumeration_sort_->takes(job)) return *enumeration_sort_;
    // Only those two can cut lanes, and `limits_of_sort` keeps such lanes short enough for both.
    if (job.kept < shape.length) return bitonic_sort_;
    if (shape.count > 1 || shape.length > longest_counted_lane) return sample_sort_;

    const int rounds = sample_sort_.rounds_for(job);
    if (rounds > 0 && counting_sort_->takes(job)) return *counting_sort_;
    // The sample sort moves each record once more than it has rounds.
    return bytes_compared(job) <= std::min(rounds, 2) ? *radix_sort_ : sample_sort_;
  }

  index_t wave_;
  sample_sorter sample_sort_;
  loaded_method segmented_sort_;
  bitonic_sort bitonic_sort_;
  loaded_method enumeration_sort_;
  loaded_method counting_sort_;
  loaded_method radix_sort_;
};

}  // namespace

sort_limits limits_of_sort(index_t element_size) {
  return {.longest_crossed_lane =
              network_slots * std::min<index_t>(element_size, sector_bytes) / sector_bytes,
          .longest_cut_lane = longest_network_lane};
}

kernel_loader loader_for(int device) {
  return {.device = device,
          .shared_limit = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
          .processors = processors_in_context(device),
          .starts_early = can_start_early(listing_kernel<std::uint32_t>().function)};
}

template <>
loaded<sort_job> load<sort_job>(int device) {
  return std::make_unique<sort_runner>(loader_for(device));
}

}  // namespace stridewise::detail::cuda
