#pragma once

#include "core/numbers/unsigned.hpp"

#include <stridewise/config.hpp>
#include <stridewise/dtype.hpp>
#include <stridewise/sort_options.hpp>

#include <cstdint>
#include <type_traits>

namespace stridewise::detail {

/// The one definition of sorted order: it turns the bits of a key into an unsigned integer that
/// ascends. Type, direction, NaN position and bit range are all data, so a sort is compiled once
/// for each key width. `Bits` is the unsigned integer of that width.
template <class Bits>
struct key_order {
  Bits negative_flip = 0;  ///< Flipped in keys whose top bit is set. It never includes that bit.
  Bits flip = 0;
  Bits rotation = 0;  ///< Carries the NaNs at one end of the range round to the other.

  int shift = 0;
  Bits mask = 0;
  Bits lowest = 0;  ///< Codes below this tie with it, as do those above `highest`.
  Bits highest = 0;
  Bits zero = 0;  ///< `twin_zero`, the code of the other sign of zero, ties with this.
  Bits twin_zero = 0;

  /// A different code for every key.
  STRIDEWISE_HOST_DEVICE Bits encode(Bits key) const {
    return static_cast<Bits>((flip_negative(key) ^ flip) + rotation);
  }

  STRIDEWISE_HOST_DEVICE Bits decode(Bits code) const {
    return flip_negative(static_cast<Bits>(static_cast<Bits>(code - rotation) ^ flip));
  }

  /// The same code for all keys that tie. With no bit range, it decodes to one of them.
  STRIDEWISE_HOST_DEVICE Bits canonical(Bits key) const { return join_ties(encode(key)); }

  /// The same, from what `encode` gave.
  STRIDEWISE_HOST_DEVICE Bits join_ties(Bits encoded) const {
    Bits code = static_cast<Bits>(encoded >> shift) & mask;
    code = code < lowest ? lowest : code;
    code = code > highest ? highest : code;
    return code == twin_zero ? zero : code;
  }

  /// The order whose `canonical` is this one's `encode`.
  key_order without_ties() const {
    const auto all = static_cast<Bits>(~Bits{0});
    return {negative_flip, flip, rotation, 0, all, 0, all, 0, 0};
  }

  /// Cuts every field to the width of the key.
  template <class Narrow>
  STRIDEWISE_HOST_DEVICE key_order<Narrow> as() const {
    const auto cut = [](Bits field) { return static_cast<Narrow>(field); };
    return {cut(negative_flip), cut(flip),    cut(rotation), shift,         cut(mask),
            cut(lowest),        cut(highest), cut(zero),     cut(twin_zero)};
  }

  friend bool operator==(const key_order&, const key_order&) = default;

 private:
  STRIDEWISE_HOST_DEVICE Bits flip_negative(Bits key) const {
    const auto sign =
        static_cast<Bits>(static_cast<std::make_signed_t<Bits>>(key) >> (8 * sizeof(Bits) - 1));
    return static_cast<Bits>(key ^ (sign & negative_flip));
  }
};

/// The order of keys of `type`, which `as` then narrows. `options` has been checked.
key_order<std::uint64_t> make_key_order(dtype type, const sort_options& options);

/// What a sort holds the codes of `Key`s in: no processor is quicker with less than 32 bits.
template <class Key>
using code_for = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;

}  // namespace stridewise::detail
