#pragma once

#include "core/numbers/key_order.hpp"
#include "cpu/simd.hpp"

namespace stridewise::detail::cpu {

/// Turns keys into the integers that a job compares.
template <class Key>
class coder {
 public:
  using word = code_for<Key>;

  coder(const key_order<Key>& order, bool stable)
      : order_(order), has_ties_(stable && order != order.without_ties()) {}

  word operator()(Key key) const { return has_ties_ ? order_.canonical(key) : order_.encode(key); }

  /// Calls `loops(code)` with a function that does the same without a branch, for wide vectors.
  template <class Loops>
  void in_vectors(const Loops& loops) const {
    with_wide_vectors([&] {
      if (has_ties_)
        return loops([order = order_](Key key) -> word { return order.canonical(key); });
      loops([order = order_](Key key) -> word { return order.encode(key); });
    });
  }

  /// `to` may be `from`.
  void encode(const Key* from, word* to, index_t size) const {
    if (changes_nothing(from, to)) return;
    in_vectors([=](auto code) {
      for (index_t i = 0, end = size; i < end; ++i) to[i] = code(from[i]);
    });
  }

  /// Only for a job that is not stable. `to` may be `from`.
  void decode(const word* from, Key* to, index_t size) const {
    if (changes_nothing(from, to)) return;
    with_wide_vectors([=, this] {
      const key_order<Key> order = order_;
      for (index_t i = 0, end = size; i < end; ++i) to[i] = order.decode(static_cast<Key>(from[i]));
    });
  }

  Key decode(word code) const { return order_.decode(static_cast<Key>(code)); }

 private:
  bool changes_nothing(const void* from, const void* to) const {
    return from == to && !has_ties_ && (order_.negative_flip | order_.flip | order_.rotation) == 0;
  }

  key_order<Key> order_;
  bool has_ties_;
};

}  // namespace stridewise::detail::cpu
