#pragma once

#include "cpu/indices.hpp"
#include "cpu/simd.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

namespace stridewise::detail::cpu {

/// The places that indices name. Several threads can follow the same indices in order, if each owns
/// some of the positions and passes over the others. They are dealt out in stretches, because
/// the frequent indices are often the low ones.
class targets {
 public:
  /// An index stands for an element or a row of so many `bytes`.
  targets(const indexed_axis& axis, index_t bytes, index_t owner, index_t owners);

  /// How many owners are worth their while, each of which has to read all the indices. It is a
  /// power of two.
  static index_t owners_among(index_t threads, const indexed_axis& axis, index_t bytes);

  /// Calls `f(i, place)` for each index that names an owned position, in order, and returns how
  /// many do. Position 0 is at `origin` for the first index, and `step` bytes on for each later
  /// one.
  template <class Function>
  index_t for_each(index_span indices, std::byte* origin, index_t step, Function f) const {
    if (!is_whole_and_cached_) return for_each_ahead(indices, origin, step, f);
    const targets own = *this;  // No store can change a copy.
    const index_t size = std::ssize(indices);
    index_t count = size;
#pragma GCC unroll 2
    for (index_t i = 0; i < size; ++i) {
      prefetch_next_page(&indices[i], 1);
      const index_t position = own.position(indices[i]);
      if (is_below(position, own.extent_)) [[likely]] {
        f(i, origin + i * step + position * own.stride_);
      } else {
        --count;
      }
    }
    return count;
  }

  /// The same, but lists the places first, so that it can ask for their memory ahead of time.
  template <class Function>
  index_t for_each_ahead(index_span indices, std::byte* origin, index_t step, Function f) const {
    place_list places;
    const index_t count = list(indices, step, places);
    const index_t bytes = prefetched_bytes_;
    for (index_t next = 0; next < count + ahead; ++next) {
      if (next < count) prefetch_element(origin + places[next].offset, bytes);
      if (next >= ahead) f(places[next - ahead].number, origin + places[next - ahead].offset);
    }
    return count;
  }

 private:
  static constexpr index_t ahead = 32;

  struct place {
    index_t number;  ///< Of its index.
    index_t offset;
  };
  using place_list = std::array<place, index_reader::capacity>;

  static void prefetch_element(const std::byte* first, index_t bytes) {
    prefetch_bytes(first, 0, bytes - 1);
    prefetch_beside(first, bytes - 1);
  }

  static bool is_below(std::uint64_t number, index_t end) {
    return number < static_cast<std::uint64_t>(end);
  }

  index_t position(std::uint64_t bits) const {
    const auto index = static_cast<index_t>(bits);
    return index + (index >> 63 & wrap_);
  }

  /// Returns how many places it listed.
  index_t list(index_span indices, index_t step, place_list& places) const;

  index_t stride_;
  index_t wrap_;
  index_t extent_;
  std::uint64_t owner_mask_;  ///< The bits of a position that name its owner.
  std::uint64_t own_bits_;
  index_t prefetched_bytes_;
  bool is_whole_and_cached_;
};

}  // namespace stridewise::detail::cpu
