#include <stridewise/nd_range.hpp>

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <cstdint>

namespace stridewise {

using detail::require;

nd_range::nd_range(const detail::integers& global, const detail::integers& group)
    : global_(global.data(), global.data() + global.size()),
      group_(group.data(), group.data() + group.size()) {
  require(rank() > 0, "nd_range: global has no extents, but needs at least one");
  require(group_.empty() || group.size() == rank(), "nd_range: group has rank ", group.size(),
          " but global has rank ", rank());
  for (const index_t extent : global_) {
    require(extent >= 0, "nd_range: a global extent is ", extent, " but must not be negative");
  }
  for (const index_t extent : group_) {
    require(extent > 0, "nd_range: a group extent is ", extent, " but must be above 0");
  }
}

nd_range nd_range::covering(const detail::integers& extents, const detail::integers& group) {
  nd_range range{extents, group};
  require(!range.group_.empty(), "nd_range::covering: a group is needed");
  for (int d = 0; d < range.rank(); ++d) {
    index_t& extent = range.global_[d];
    const index_t excess = (range.group_[d] - extent % range.group_[d]) % range.group_[d];
    require(extent <= INT64_MAX - excess, "nd_range::covering: extent ", extent,
            " exceeds 63 bits when it is rounded up");
    extent += excess;
  }
  return range;
}

nd_range nd_range::with_local_memory(index_t bytes) const {
  require(bytes >= 0, "nd_range: local memory is ", bytes, " bytes but must not be negative");
  nd_range range = *this;
  range.local_memory_bytes_ = bytes;
  return range;
}

bool nd_range::empty() const { return std::ranges::find(global_, 0) != global_.end(); }

}  // namespace stridewise
