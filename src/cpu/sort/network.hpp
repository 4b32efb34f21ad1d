// A bitonic sorting network in vectors. Highway compiles this file once for each instruction set,
// which is why its guard toggles.

#if defined(STRIDEWISE_NETWORK_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef STRIDEWISE_NETWORK_TOGGLE
#undef STRIDEWISE_NETWORK_TOGGLE
#else
#define STRIDEWISE_NETWORK_TOGGLE
#endif

#include "cpu/tuning.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace stridewise::detail::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// It works on tiles of a few vectors, which stay in registers. Within a tile the order runs down
/// one lane after another, so most comparisons are between whole vectors and need no shuffle.
template <class Word>
class network {
  // Before AVX-512, x86 compares only signed 64-bit integers.
  using number = std::make_signed_t<Word>;
  using tag = hn::CappedTag<number, 64 / sizeof(Word)>;
  using vector = hn::Vec<tag>;
  static constexpr tag d{};
  static constexpr int lanes = hn::MaxLanes(d);
  static constexpr int tile_rows = 8;
  static constexpr index_t tile_size = tile_rows * lanes;

 public:
  static constexpr index_t capacity = tuning::network_vectors * lanes;

  /// `to` may be `from`.
  static void sort(const Word* from, Word* to, index_t size) {
    if (size <= lanes) return sort_one_tile<1>(from, to, size);
    if (size <= 2 * lanes) return sort_one_tile<2>(from, to, size);
    if (size <= 4 * lanes) return sort_one_tile<4>(from, to, size);
    if (size <= tile_size) return sort_one_tile<tile_rows>(from, to, size);
    sort_tiles(from, to, size);
  }

 private:
  static HWY_INLINE void order(vector& low, vector& high) {
    const vector least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  /// Gives lane i the value of lane i ^ `Distance`.
  template <int Distance>
  static HWY_INLINE vector swapped(vector v) {
    if constexpr (Distance == 1) {
      return hn::Reverse2(d, v);
    } else if constexpr (Distance * sizeof(Word) == 8) {
      constexpr hn::Repartition<std::uint64_t, tag> pairs;
      return hn::BitCast(d, hn::Reverse2(pairs, hn::BitCast(pairs, v)));
    } else if constexpr (Distance * sizeof(Word) == 16) {
      return SwapAdjacentBlocks(v);
    } else {
      return ConcatLowerUpper(d, v, v);
    }
  }

  /// Reverses each group of `Width` lanes.
  template <int Width>
  static HWY_INLINE vector mirrored(vector v) {
    if constexpr (Width == lanes) {
      return hn::Reverse(d, v);
    } else if constexpr (Width == 2) {
      return swapped<1>(v);
    } else {
      return swapped<Width / 2>(mirrored<Width / 2>(v));
    }
  }

  /// Takes lane i from `high` if i & `Distance` is set.
  template <int Distance>
  static HWY_INLINE vector blended(vector low, vector high) {
    if constexpr (Distance == 1) {
      return hn::OddEven(high, low);
    } else if constexpr (Distance * sizeof(Word) == 8) {
      constexpr hn::Repartition<std::uint64_t, tag> pairs;
      return hn::BitCast(d, hn::OddEven(hn::BitCast(pairs, high), hn::BitCast(pairs, low)));
    } else if constexpr (Distance * sizeof(Word) == 16) {
      return hn::OddEvenBlocks(high, low);
    } else {
      return ConcatUpperLower(d, high, low);
    }
  }

  /// Orders the words of a tile that lie `Distance` apart, then half as far, and so on. That sorts
  /// bitonic runs of twice that length.
  template <int Distance, int Rows>
  static HWY_INLINE void clean(vector (&rows)[Rows]) {
    if constexpr (Distance > 0) {
#pragma GCC unroll 8
      for (int row = 0; row < Rows; ++row) {
        if constexpr (Distance >= Rows) {
          vector other = swapped<Distance / Rows>(rows[row]);
          order(rows[row], other);
          rows[row] = blended<Distance / Rows>(rows[row], other);
        } else if ((row & Distance) == 0) {
          order(rows[row], rows[row | Distance]);
        }
      }
      clean<Distance / 2>(rows);
    }
  }

  /// Sorts each run of `Length` words of a tile.
  template <int Length, int Rows>
  static HWY_INLINE void sort_runs(vector (&rows)[Rows]) {
    if constexpr (Length > 1) {
      sort_runs<Length / 2>(rows);
#pragma GCC unroll 8
      for (int row = 0; row < Rows; ++row) {
        const int opposite = row ^ (std::min(Length, Rows) - 1);
        if (opposite < row) continue;
        if constexpr (Length <= Rows) {
          order(rows[row], rows[opposite]);
        } else {
          constexpr int width = Length / Rows;
          vector low = rows[row];
          vector high = mirrored<width>(rows[opposite]);
          order(low, high);
          rows[opposite] = mirrored<width>(blended<width / 2>(high, low));
          rows[row] = blended<width / 2>(low, high);
        }
      }
      clean<Length / 4>(rows);
    }
  }

  static HWY_INLINE vector with_other_sign(vector v) {
    return hn::Xor(v, hn::Set(d, std::numeric_limits<number>::min()));
  }

  /// Reads up to a tile of words, and fills it up with the greatest.
  template <int Rows>
  static HWY_INLINE void read(const Word* from, index_t size, vector (&rows)[Rows]) {
    alignas(64) Word padded[Rows * lanes];
    if (size < Rows * lanes) {
#pragma GCC unroll 8
      for (int row = 0; row < Rows; ++row) {
        hn::Store(hn::Set(d, -1), d, reinterpret_cast<number*>(padded) + row * lanes);
      }
      std::memcpy(padded, from, size * sizeof(Word));
      from = padded;
    }
    load(reinterpret_cast<const number*>(from), rows);
#pragma GCC unroll 8
    for (vector& row : rows) row = with_other_sign(row);
  }

  /// Writes the first words of a tile in their order.
  template <int Rows>
  static HWY_INLINE void write(vector (&rows)[Rows], Word* to, index_t size) {
    alignas(64) number zipped[Rows * lanes];
#pragma GCC unroll 4
    for (int step = 1; step < Rows; step *= 2) {
#pragma GCC unroll 4
      for (int row = 0; row < Rows / 2; ++row) {
        hn::StoreInterleaved2(rows[row], rows[row + Rows / 2], d, zipped + 2 * row * lanes);
      }
      load(zipped, rows);
    }
#pragma GCC unroll 8
    for (vector& row : rows) row = with_other_sign(row);
    if (size >= Rows * lanes) return store(rows, reinterpret_cast<number*>(to));
    store(rows, zipped);
    std::memcpy(to, zipped, size * sizeof(Word));
  }

  template <int Rows>
  static HWY_INLINE void load(const number* from, vector (&rows)[Rows]) {
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) rows[row] = hn::LoadU(d, from + row * lanes);
  }

  template <int Rows>
  static HWY_INLINE void store(const vector (&rows)[Rows], number* to) {
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) hn::StoreU(rows[row], d, to + row * lanes);
  }

  template <int Rows>
  static HWY_NOINLINE void sort_one_tile(const Word* from, Word* to, index_t size) {
    vector rows[Rows];
    read(from, size, rows);
    sort_runs<Rows * lanes>(rows);
    write(rows, to, size);
  }

  /// Orders each word of one tile with its like in another, or with its mirror image.
  template <bool Mirror>
  static HWY_INLINE void order_tiles(number* first, number* second) {
    vector high[tile_rows];
    load(second, high);
#pragma GCC unroll 8
    for (int row = 0; row < tile_rows; ++row) {
      vector low = hn::Load(d, first + row * lanes);
      vector other = Mirror ? hn::Reverse(d, high[tile_rows - 1 - row]) : high[row];
      order(low, other);
      hn::Store(low, d, first + row * lanes);
      hn::Store(Mirror ? hn::Reverse(d, other) : other, d,
                second + (Mirror ? tile_rows - 1 - row : row) * lanes);
    }
  }

  static HWY_NOINLINE void sort_tiles(const Word* from, Word* to, index_t size) {
    alignas(64) number tiles[capacity];
    vector rows[tile_rows];
    for (index_t at = 0; at < size; at += tile_size) {
      read(from + at, size - at, rows);
      sort_runs<tile_size>(rows);
      store(rows, tiles + at);
    }
    // Tiles beyond the end would hold the greatest word, so no comparison with one would move any.
    for (index_t half = tile_size; half < size; half *= 2) {
      for (index_t at = half; at < size; at = (at + tile_size) | half) {
        order_tiles<true>(tiles + (at ^ (2 * half - tile_size)), tiles + at);
      }
      for (index_t distance = half / 2; distance >= tile_size; distance /= 2) {
        for (index_t at = distance; at < size; at = (at + tile_size) | distance) {
          order_tiles<false>(tiles + at - distance, tiles + at);
        }
      }
      for (index_t at = 0; at < size; at += tile_size) {
        load(tiles + at, rows);
        clean<tile_size / 2>(rows);
        2 * half < size ? store(rows, tiles + at) : write(rows, to + at, size - at);
      }
    }
  }
};

}  // namespace stridewise::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
