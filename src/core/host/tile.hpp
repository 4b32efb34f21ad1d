#pragma once

#include "core/host/threads.hpp"
#include "core/jobs/tiling.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace stridewise::detail {

/// A shorter axis does not repay starting a loop.
inline constexpr index_t shortest_loop = 8;

using places = std::array<std::byte*, tiling::max_operands>;

/// One axis of a tile, cut to the edge of the view.
struct loop {
  index_t count;
  std::array<index_t, tiling::max_operands> strides;
};

/// The loops that visit a tile, innermost first.
class loop_nest {
 public:
  void add(const loop& outer) {
    if (outer.count == 1) return;
    if (depth_ > 0 && continues(loops_[depth_ - 1], outer)) {
      loops_[depth_ - 1].count *= outer.count;
      return;
    }
    loops_[depth_++] = outer;
    // The first loop that is long enough goes innermost, or else the longest.
    if (loops_[0].count < std::min(outer.count, shortest_loop)) {
      std::rotate(loops_.begin(), loops_.begin() + depth_ - 1, loops_.begin() + depth_);
    }
  }

  /// Calls `f(first, innermost)` for each run of the innermost loop.
  template <class Function>
  void for_each_run(const places& first, Function f) const {
    visit(depth_ - 1, first, f);
  }

 private:
  static bool continues(const loop& inner, const loop& outer) {
    return std::ranges::equal(inner.strides, outer.strides, [&](index_t narrow, index_t wide) {
      return narrow * inner.count == wide;
    });
  }

  template <class Function>
  void visit(int level, places at, Function& f) const {
    if (level <= 0) return f(at, loops_[0]);
    const auto& [count, strides] = loops_[level];
    for (index_t i = 0; i < count; ++i) {
      level == 1 ? f(at, loops_[0]) : visit(level - 1, at, f);
      for (std::size_t part = 0; part < at.size(); ++part) at[part] += strides[part];
    }
  }

  std::array<loop, max_rank + 1> loops_{{{1, {}}}};
  int depth_ = 0;
};

/// One tile of a tiling, as loops on the host.
struct host_tile {
  host_tile(const tiling& tiles, index_t number, const places& origins) : first(origins) {
    for (loop* cut = axes.data(); const tiling::axis& axis : tiles.axes()) {
      const index_t begin = number % axis.tiles() * axis.span;
      number /= axis.tiles();
      *cut++ = {std::min(axis.span, axis.extent - begin), axis.strides};
      for (std::size_t part = 0; part < first.size(); ++part)
        first[part] += begin * axis.strides[part];
    }
  }

  loop_nest loops(const tiling::axis_order& order) const {
    loop_nest nest;
    for (const int number : order) nest.add(axes[number]);
    return nest;
  }

  /// The same, with a buffer in the place of one operand.
  loop_nest loops(const tiling::axis_order& order, int operand,
                  const tiling::buffer& buffer) const {
    loop_nest nest;
    for (const int number : order) {
      loop axis = axes[number];
      axis.strides[operand] = buffer.strides[number];
      nest.add(axis);
    }
    return nest;
  }

  places first;
  std::array<loop, max_rank + 1> axes;
};

template <class Function>
void for_each_tile(int threads, const tiling& tiles, const places& origins, Function f) {
  parallel_ranges(threads, tiles.tiles(), [&](index_t begin, index_t end) {
    for (index_t number = begin; number < end; ++number) f(host_tile{tiles, number, origins});
  });
}

}  // namespace stridewise::detail
