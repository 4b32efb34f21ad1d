#pragma once

#include "core/jobs/map.hpp"
#include "core/numbers/key_order.hpp"
#include "core/numbers/unaligned.hpp"
#include "core/numbers/unsigned.hpp"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// Puts the code of a key into a bit field of an unsigned word.
struct pack_step {
  /// A complex key has two codes, which are compared one after the other.
  enum code_choice : std::uint8_t { only, first_of_two, second_of_two };

  key_order<std::uint64_t> order;
  index_t code_size = 0;
  code_choice choice = only;
  bool nans_last = true;
  index_t word_size = 0;
  int shift = 0;  ///< The field at 0 comes first, and clears the rest of the word.

  template <class Bits>
  STRIDEWISE_HOST_DEVICE Bits code_of(const std::byte* key) const {
    const key_order<Bits> own = order.as<Bits>();
    const Bits real = own.canonical(load_anywhere<Bits>(key));
    if (choice == only) return real;

    // As in NumPy, a NaN imaginary part lies beyond all numbers, and a NaN real part beyond that.
    // Either way the other part decides next.
    const Bits imag = own.canonical(load_anywhere<Bits>(key + sizeof(Bits)));
    const Bits nan = nans_last ? own.highest : own.lowest;
    const bool first = choice == first_of_two;
    if (real == nan) return first ? static_cast<Bits>(nans_last ? nan + 1 : nan - 1) : imag;
    if (imag == nan) return first ? nan : real;
    return first ? real : imag;
  }

  STRIDEWISE_HOST_DEVICE void operator()(std::byte* to, const std::byte* from) const {
    const std::uint64_t code = with_unsigned(
        code_size, [&]<class Bits>(Bits) -> std::uint64_t { return code_of<Bits>(from); });
    with_unsigned(word_size, [&]<class Word>(Word) {
      Word& word = *reinterpret_cast<Word*>(to);
      word = static_cast<Word>(shift == 0 ? code : word | code << shift);
    });
  }
};

/// Writes one code of a key to a word of 8 bytes. Only a complex key has a `part` other than 0.
inline pack_step packing_of(dtype type, const sort_options& options, std::size_t part) {
  const auto of_two = part == 0 ? pack_step::first_of_two : pack_step::second_of_two;
  return {.order = make_key_order(part_of(type), options),
          .code_size = size_of(part_of(type)),
          .choice = is_complex(type) ? of_two : pack_step::only,
          .nans_last = options.nans == nan_position::last,
          .word_size = 8};
}

using pack_job = map_job<pack_step>;

}  // namespace stridewise::detail
