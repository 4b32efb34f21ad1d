#include "cpu/targets.hpp"

#include "core/host/threads.hpp"

#include <algorithm>
#include <cstdlib>

namespace stridewise::detail::cpu {
namespace {

/// About what a core's own caches hold.
constexpr index_t cached_bytes = 1 << 20;
/// A miss takes as long as passing over so many indices.
constexpr index_t indices_per_miss = 8;
/// The processor follows a longer element by itself.
constexpr index_t most_prefetched_bytes = 512;

bool is_cached(const indexed_axis& axis) {
  return axis.extent * std::min(std::abs(axis.stride), cache_line) <= cached_bytes;
}

}  // namespace

targets::targets(const indexed_axis& axis, index_range owned, index_t bytes)
    : stride_(axis.stride),
      wrap_(axis.wrap),
      owned_(owned),
      prefetched_bytes_(bytes <= 16 ? 1 : std::min(bytes, most_prefetched_bytes)),
      is_whole_and_cached_(owned.size() == axis.extent && bytes < cache_line && is_cached(axis)) {}

index_t targets::most_owners(const indexed_axis& axis, index_t bytes) {
  const index_t for_each_line = is_cached(axis) ? 1 : indices_per_miss;
  return std::min(divide_up(bytes + 1, cache_line) * for_each_line, axis.extent);
}

index_t targets::list(index_span indices, index_t step, place_list& places) const {
  const targets own = *this;
  index_t count = 0;
  for (index_t i = 0; i < std::ssize(indices); ++i) {
    prefetch_next_page(&indices[i], 1);
    // No branch could foresee the owner, so every place is written, and only some are kept.
    const auto position = static_cast<std::uint64_t>(own.position(indices[i]));
    places[count] = {i, static_cast<index_t>(i * step + position * own.stride_)};
    count += is_below(position - own.owned_.begin, own.owned_.size()) ? 1 : 0;
  }
  return count;
}

}  // namespace stridewise::detail::cpu
