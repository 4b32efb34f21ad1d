#pragma once

#include "cuda/sort/records.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The grid copies words, or if there is no `source`, writes positions. A thread takes them from
/// both ends, so that they can swap in place.
template <class Word>
__device__ void copy_words(bool has_source, strided_ptr<Word> source, strided_ptr<Word> target,
                           index_t size, bool reversed) {
  constexpr int batch = 4;
  const index_t last = size - 1;
  for (index_t first = index_t{blockIdx.x} * batch * block_threads + thread_index();
       first <= last / 2; first += index_t{gridDim.x} * batch * block_threads) {
    const auto own = [&](int j) { return first + index_t{j} * block_threads; };
    Word front[batch];
    Word back[batch];
    if (has_source) {
      unrolled<batch>([&](int j) {
        front[j] = source[min(own(j), last / 2)];
        back[j] = source[last - min(own(j), last / 2)];
      });
    } else {
      unrolled<batch>([&](int j) {
        front[j] = static_cast<Word>(own(j));
        back[j] = static_cast<Word>(last - own(j));
      });
    }
    unrolled<batch>([&](int j) {
      if (own(j) > last / 2) return;
      target[own(j)] = reversed ? back[j] : front[j];
      target[last - own(j)] = reversed ? front[j] : back[j];
    });
  }
}

__device__ inline void copy_vectors(const uint4* __restrict__ source, uint4* __restrict__ target,
                                    index_t count) {
#pragma unroll 4
  for (index_t i = index_t{blockIdx.x} * block_threads + thread_index(); i < count;
       i += index_t{gridDim.x} * block_threads)
    target[i] = source[i];
}

/// The grid fills whatever columns `to` has. They may be those of `from`. All the kernels of a file
/// share this code.
inline __device__ __noinline__ void copy_records(const record_columns& from,
                                                 const record_columns& to, index_t size,
                                                 int key_size, const payload_format& payload,
                                                 bool reversed) {
#pragma unroll 1
  for (int number = record_column::of_keys; number < payload.count; ++number) {
    const record_column column{number, key_size, payload};
    const auto source = column.in(from, from.first);
    const auto target = column.in(to, to.first);
    if (target.get() == nullptr || (source.get() == target.get() && !reversed)) continue;
    const bool has_source = source.get() != nullptr;
    // Dense words of any width move in vectors, as far as they fill them.
    const auto either = reinterpret_cast<std::uintptr_t>(source.get()) |
                        reinterpret_cast<std::uintptr_t>(target.get());
    const bool in_vectors = has_source && !reversed && either % sizeof(uint4) == 0 &&
                            source.byte_stride() == column.size &&
                            target.byte_stride() == column.size;
    const index_t vectors = in_vectors ? size * column.size / index_t{sizeof(uint4)} : 0;
    const index_t done = vectors * index_t{sizeof(uint4)} / column.size;
    if (in_vectors) copy_vectors(as<const uint4>(source).get(), as<uint4>(target).get(), vectors);
    if (done == size) continue;
    with_unsigned(column.widens ? 8 : column.size, [&]<class Word>(Word) {
      copy_words(has_source, as<Word>(has_source ? source : target, column.word) + done,
                 as<Word>(target, column.word) + done, size - done, reversed);
    });
  }
}

}  // namespace stridewise::detail::cuda
