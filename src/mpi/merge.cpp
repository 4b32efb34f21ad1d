#include "mpi/merge.hpp"

#include "core/host/threads.hpp"

#include "core/host/threads.hpp"
#include "mpi/tuning.hpp"
#include "run_merge/take_fronts.hpp"

#include <algorithm>
#include <cstring>

namespace stridewise::detail::mpi {
namespace {

std::byte* start_of(const any_view& view) { return layout_of(view).origin.pointer(); }

}  // namespace

bool slab_merge::suits(const backend& device, const sort_call& call, int ranks) {
  return device.device().kind() == device_kind::cpu && threads_for(call.keys.size()) == 1 &&
         ranks <= tuning::most_merged_runs && !call.options.segments;
}

slab_merge::slab_merge(const host_order& order, index_t size, int ranks) : order_(order) {
  offsets_.reserve(size / (tuning::longest_slab / ranks) + 2);
}

std::span<const index_t> slab_merge::deal(const shard& own, std::span<index_range> runs) {
  const index_t window = tuning::longest_slab / std::ssize(runs);
  const any_view keys = own.keys_in(own.columns().front().spare);
  const std::byte* const first_key = start_of(keys);
  const index_t stride = keys.byte_stride(0);

  index_t filled = 0;
  const auto code_at = [&](index_t position) { return order_(first_key + position * stride); };
  const auto take = [&](index_range front) {
    // The next searches would otherwise wait for memory at every step.
    const index_t ahead = std::min(front.end + window + 1, own.size());
    for (index_t at = (front.begin + window) * stride; at < ahead * stride; at += cache_line) {
      __builtin_prefetch(first_key + at);
    }
    for (const auto& [elements, spare] : own.columns()) {
      const index_t size = elements.element_size();
      std::memcpy(start_of(elements) + filled * size, start_of(spare) + front.begin * size,
                  front.size() * size);
    }
    filled += front.size();
  };
  for (offsets_.push_back(0); filled < own.size(); offsets_.push_back(filled)) {
    take_fronts(runs, window, code_at, take);
  }
  return offsets_;
}

}  // namespace stridewise::detail::mpi
