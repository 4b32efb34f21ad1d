#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/integers.hpp>
#include <stridewise/queue.hpp>

#include <type_traits>

namespace stridewise::detail {

/// The indices from `begin` up to `end` along each axis.
struct index_box {
  int rank = 0;
  index_t begin[max_rank]{};
  index_t end[max_rank]{};

  index_t extent(int axis) const { return end[axis] - begin[axis]; }
  index_t size() const {
    index_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= extent(axis);
    return product;
  }
};

/// The most indices in a box on a GPU, whose kernel counts them in 32 bits.
inline constexpr index_t max_box_size = index_t{1} << 31;

/// Throws `argument_error` if an extent is negative or their product exceeds 63 bits.
index_box whole_box(const integer* extents, int rank);

/// Cuts `whole` into boxes that are not empty, and calls `visit(context, box)` for each: for a CPU
/// queue on its threads, and for a GPU's in turn, with boxes that one launch can cover.
void for_each_box(queue& q, const index_box& whole, const void* context,
                  void (*visit)(const void*, const index_box&));

template <class Visitor>
void for_each_box(queue& q, const index_box& whole, const Visitor& visitor) {
  for_each_box(q, whole, &visitor, [](const void* context, const index_box& box) {
    (*static_cast<const Visitor*>(context))(box);
  });
}

/// Nested loops over a box, on the host.
template <int Rank, class Function, class... Outer>
void visit_box(const index_box& box, const Function& f, Outer... outer) {
  constexpr int axis = sizeof...(Outer);
  if constexpr (axis == Rank) {
    static_assert(
        std::is_invocable_v<const Function&, Outer...>,
        "the function of for_each_index takes one index for each extent, and is not mutable");
    f(outer...);
  } else {
    const index_t end = box.end[axis];
    for (index_t i = box.begin[axis]; i < end; ++i) detail::visit_box<Rank>(box, f, outer..., i);
  }
}

}  // namespace stridewise::detail
