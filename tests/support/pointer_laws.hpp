#pragma once

#include <stridewise/stridewise.hpp>

/// Checks every operator of a random-access iterator on every pair of positions. `first[i]` should
/// be `expected[i]` for `i` below `size`. Returns 0, or the line of the first law that is broken.
template <class P>
STRIDEWISE_HOST_DEVICE constexpr int broken_law(P first, const int* expected, int size) {
#define LAW(holds) \
  if (const bool kept = (holds); !kept) return __LINE__
  P stepped = first;
  for (int i = 0; i <= size; ++i) {
    if (i > 0) ++stepped;
    const P p = first + i;
    LAW(p == stepped && p == i + first);
    LAW(i == size || int{*p} == expected[i]);
    for (int j = 0; j <= size; ++j) {
      const P other = first + j;
      LAW(other - p == j - i);
      LAW(p + (j - i) == other && p - (i - j) == other);
      LAW((P{p} += j - i) == other && (P{p} -= i - j) == other);
      LAW(j == size || int{p[j - i]} == expected[j]);
      LAW((p == other) == (i == j) && (p != other) == (i != j));
      LAW((p < other) == (i < j) && (p > other) == (i > j));
      LAW((p <= other) == (i <= j) && (p >= other) == (i >= j));
    }
    if (i == 0) continue;
    P moved = p;
    LAW(moved-- == p);
    LAW(moved++ == p - 1);
    LAW(--moved == p - 1);
  }
  return 0;
#undef LAW
}

/// Calls `f(pointer, values...)` for pointers of every kind and nesting over `numbers`, which holds
/// 0 to 63, with the values that each should pass.
template <class Function>
STRIDEWISE_HOST_DEVICE constexpr void for_every_pointer(int* numbers, Function f) {
  using namespace stridewise;
  f(strided_ptr{numbers + 1, 3}, 1, 4, 7, 10);
  f(strided_ptr{numbers + 9, -2}, 9, 7, 5, 3);
  f(strided_ptr{numbers + 5, 0}, 5, 5, 5);
  f(strided_ptr<const int>{numbers, bytes{8}}, 0, 2, 4);
  f(pitched_ptr{numbers, 3, bytes{20}}, 0, 1, 2, 5, 6, 7, 10, 11);
  f(pitched_ptr{numbers + 20, 2, bytes{-20}}, 20, 21, 15, 16, 10, 11);
  f(pitched_ptr{numbers + 3, 2, bytes{0}}, 3, 4, 3, 4, 3);
  f(pitched_ptr{numbers, 1, bytes{8}}, 0, 2, 4);
  f(load_ptr<int, load_hint::streaming>{numbers + 2}, 2, 3, 4);
  f(store_ptr<int, store_hint::streaming>{numbers + 2}, 2, 3, 4);

  const strided_ptr evens{numbers, 2};
  const pitched_ptr rows{numbers, 3, bytes{20}};
  f(strided_ptr{evens + 12, -3}, 24, 18, 12, 6);
  f(strided_ptr{strided_ptr{numbers + 7, 0}, 2}, 7, 7, 7);
  f(strided_ptr{rows, 2}, 0, 2, 6, 10, 12);
  f(pitched_ptr{evens, 2, bytes{40}}, 0, 2, 10, 12, 20);
  f(pitched_ptr{rows, 5, bytes{80}}, 0, 1, 2, 5, 6, 20, 21, 22, 25, 26, 40);
  f(with_hint<load_hint::global>(evens + 1), 2, 4, 6);
  f(with_hint<load_hint::volatile_>(strided_ptr{rows + 1, 2}), 1, 5, 7, 11);
  f(with_hint<store_hint::write_through>(rows + 2), 2, 5, 6, 7, 10);
}

/// Returns 0, or the number of the first pointer that breaks a law, times 1000, plus the law's
/// line.
STRIDEWISE_HOST_DEVICE constexpr int first_broken_law(int* numbers) {
  int number = 0;
  int result = 0;
  for_every_pointer(numbers, [&](auto pointer, auto... values) {
    const int expected[] = {values...};
    const int line = broken_law(pointer, expected, sizeof...(values));
    ++number;
    if (result == 0 && line != 0) result = 1000 * number + line;
  });
  return result;
}
