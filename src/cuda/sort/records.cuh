#pragma once

#include "cuda/block/striped_items.cuh"
#include "cuda/sort/records.hpp"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The `word`th `T`s of some elements in global memory.
template <class T>
__device__ strided_ptr<T> as(strided_ptr<std::byte> elements, int word = 0) {
  return {in_global_memory(reinterpret_cast<T*>(elements.get())) + word,
          bytes{elements.byte_stride()}};
}

/// One word of each record: its key, or a part of its payload.
struct record_column {
  static constexpr int of_keys = -1;

  /// The columns are numbered from `of_keys` up to the number of words in a payload.
  __device__ record_column(int number, int key_size, const payload_format& payload)
      : is_key(number == of_keys),
        word(max(number, 0)),
        size(is_key ? key_size : static_cast<int>(payload.size)),
        widens(!is_key && payload.widens) {}

  __device__ strided_ptr<std::byte> in(const record_columns& lane, record_pointers at) const {
    return is_key ? lane.keys_at(at) : lane.payload_at(at);
  }

  /// Calls `f` with the column's words in `elements`, as their own type.
  template <class Register, class Function>
  __device__ void with_words(strided_ptr<std::byte> elements, Function f) const {
    with_unsigned_in<Register>(size, [&]<class Word>(Word) { f(as<Word>(elements, word)); });
  }

  /// Loads its words of `elements`, or if there are none, positions.
  template <class Register, int Items>
  __device__ void load(strided_ptr<std::byte> elements, index_t first_position,
                       const striped_items<Items>& striped, Register (&items)[Items]) const {
    if (!is_key && elements.get() == nullptr) return striped.number(first_position, items);
    with_words<Register>(elements, [&]<class Word>(strided_ptr<Word> words) {
      striped.load(strided_ptr<const Word>{words}, items);
    });
  }

  /// As `with_words`, for the job's output.
  template <class Register, class Function>
  __device__ void with_output_words(strided_ptr<std::byte> elements, Function f) const {
    widens ? f(as<std::uint64_t>(elements)) : with_words<Register>(elements, f);
  }

  bool is_key;
  int word;
  int size;
  bool widens;
};

}  // namespace stridewise::detail::cuda
