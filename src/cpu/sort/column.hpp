#pragma once

#include "core/layout/range.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/sort/workers.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

namespace stridewise::detail::cpu {

/// A dense array of keys or payloads. Only keys are sure to be aligned.
struct column {
  std::byte* first;  ///< If null, each element is its own position.
  index_t element_size;

  std::byte* at(index_t position) const { return first + position * element_size; }
  column after(index_t count) const { return {at(count), element_size}; }

  template <class T>
  std::span<T> as(index_range range) const {
    return {reinterpret_cast<T*>(first) + range.begin, static_cast<std::size_t>(range.size())};
  }
};

struct records {
  column keys;
  column payloads;
};

/// `to[target(i)] = from[source(i)]` for each `i` below `count`. With `Scatters`, the targets lie
/// in too many streams for the processor to follow, so it is told what comes next in each.
template <bool Scatters = false, class Source, class Target>
void move_elements(column from, Source source, column to, Target target, index_t count) {
  const index_t size = to.element_size;
  if (size == 0) return;
  if (!std::has_single_bit(static_cast<std::size_t>(size))) {
    for (index_t i = 0; i < count; ++i) std::memcpy(to.at(target(i)), from.at(source(i)), size);
    return;
  }
  with_unsigned(size, [&]<class Element>(Element) {
    // Every argument is a copy, or else each store might change it.
    const auto move = [](auto read, Source source, std::byte* to, Target target, index_t count) {
#pragma GCC unroll 4
      for (index_t i = 0; i < count; ++i) {
        std::byte* const place = to + target(i) * sizeof(Element);
        if constexpr (Scatters) __builtin_prefetch(place + 64, 1);
        store_bytes(place, read(source(i)));
      }
    };
    const auto stored = [first = from.first](index_t position) {
      return load_bytes<Element>(first + position * sizeof(Element));
    };
    const auto itself = [](index_t position) { return static_cast<Element>(position); };
    from.first != nullptr ? move(stored, source, to.first, target, count)
                          : move(itself, source, to.first, target, count);
  });
}

/// Positions that count up from `first`.
inline auto onwards_from(index_t first) {
  return [first](index_t i) { return first + i; };
}

/// Copies elements to the same positions.
inline void copy_elements(column from, column to, index_range range, worker_set workers) {
  if (from.first == to.first || to.element_size == 0) return;
  workers.for_each_range(range.size(), [&](worker_set, index_t begin, index_t end) {
    const auto same = onwards_from(range.begin + begin);
    if (from.first == nullptr) return move_elements(from, same, to, same, end - begin);
    std::memcpy(to.at(same(0)), from.at(same(0)), (end - begin) * to.element_size);
  });
}

}  // namespace stridewise::detail::cpu
