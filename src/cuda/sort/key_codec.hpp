#pragma once

#include "core/jobs/sort.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// Turns a job's keys into codes and back. Keys of up to 32 bits share their kernels: each is moved
/// to the top of a word, where one `key_order` serves for all widths.
struct key_codec {
  key_codec() = default;
  explicit key_codec(const sort_job& job);

  /// The code by which the job compares a key.
  template <class Code>
  STRIDEWISE_HOST_DEVICE Code code_of(Code key) const {
    return order.as<Code>().canonical(key << unused<Code>());
  }

  /// The same, from what `encode` gave.
  template <class Code>
  STRIDEWISE_HOST_DEVICE Code join_ties(Code encoded) const {
    return order.as<Code>().join_ties(encoded << unused<Code>());
  }

  /// A code that `decode` turns back.
  template <class Code>
  STRIDEWISE_HOST_DEVICE Code encode(Code key) const {
    return order.as<Code>().encode(key << unused<Code>()) >> unused<Code>();
  }

  template <class Code>
  STRIDEWISE_HOST_DEVICE Code decode(Code code) const {
    return order.as<Code>().decode(code << unused<Code>()) >> unused<Code>();
  }

  key_order<std::uint64_t> order;  ///< For keys at the top of their word.
  int key_size = 0;
  int unused_bits = 0;          ///< Of that word.
  bool has_ties = false;        ///< Whether `join_ties` changes any code, as those of NaNs.
  bool keys_are_codes = false;  ///< As for unsigned keys that ascend.

 private:
  template <class Code>
  STRIDEWISE_HOST_DEVICE int unused() const {
    return sizeof(Code) == 8 ? 0 : unused_bits;
  }
};

}  // namespace stridewise::detail::cuda
