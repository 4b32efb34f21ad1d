#include "cpu/targets.hpp"

#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"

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

/// Long enough that few huge pages have two owners, unless each owner would then have few
/// stretches.
index_t stretch_length(const indexed_axis& axis, index_t owners) {
  const index_t longest = divide_up(4 << 20, std::max<index_t>(std::abs(axis.stride), 1));
  return power_at_most(std::min(longest, divide_up(axis.extent, 16 * owners)));
}

}  // namespace

targets::targets(const indexed_axis& axis, index_t bytes, index_t owner, index_t owners)
    : stride_(axis.stride),
      wrap_(axis.wrap),
      extent_(axis.extent),
      owner_mask_((owners - 1) * stretch_length(axis, owners)),
      own_bits_(owner * stretch_length(axis, owners)),
      prefetched_bytes_(bytes <= 16 ? 1 : std::min(bytes, most_prefetched_bytes)),
      is_whole_and_cached_(owners == 1 && bytes < cache_line && is_cached(axis)) {}

index_t targets::owners_among(index_t threads, const indexed_axis& axis, index_t bytes) {
  const index_t for_each_line = is_cached(axis) ? 1 : indices_per_miss;
  return power_at_most(
      std::min({threads, divide_up(bytes + 1, cache_line) * for_each_line, axis.extent}));
}

index_t targets::list(index_span indices, index_t step, place_list& places) const {
  const targets own = *this;
  index_t count = 0;
  for (index_t i = 0; i < std::ssize(indices); ++i) {
    prefetch_next_page(&indices[i], 1);
    // No branch could foresee the owner, so every place is written, and only some are kept.
    const auto position = static_cast<std::uint64_t>(own.position(indices[i]));
    places[count] = {i, static_cast<index_t>(i * step + position * own.stride_)};
    count += (is_below(position, own.extent_) ? 1 : 0) &
             ((position & own.owner_mask_) == own.own_bits_ ? 1 : 0);
  }
  return count;
}

}  // namespace stridewise::detail::cpu
