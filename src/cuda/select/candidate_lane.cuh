#pragma once

#include "cuda/block/thread.cuh"
#include "cuda/select/candidates.hpp"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

namespace stridewise::detail::cuda {

/// The candidates of one lane, by their numbers.
template <class Code>
class candidate_lane {
 public:
  __device__ candidate_lane(const candidates& all, index_t lane)
      : all_(all), lane_(lane), keys_(in_global_memory(all.shape.start(all.keys, lane))) {
    if (is_pruned()) groups_ = in_global_memory(all.shape.start(all.groups.numbers, lane));
  }

  /// The codes of `count` candidates, `step` apart. The other items get any code.
  template <int Items>
  __device__ void load(index_t first, int step, int count, Code (&codes)[Items]) const {
    unrolled<Items>([&](int j) { codes[j] = 0; });
    with_unsigned_in<Code>(all_.key_size, [&]<class Key>(Key) {
      if (is_pruned()) {
        // With no branch between them, the loads of a batch of group numbers are in flight at once.
        constexpr int batch = Items < 8 ? Items : 8;
        unrolled<Items / batch>([&](int part) {
          if (part * batch >= count) return;
          index_t positions[batch];
          unrolled<batch>([&](int j) {
            positions[j] = among_groups(first + min(part * batch + j, count - 1) * step);
          });
          unrolled<batch>([&](int j) { codes[part * batch + j] = *key_at<Key>(positions[j]); });
        });
      } else {
        strided_ptr<const Key> next{key_at<Key>(first), bytes{opaque(step * all_.keys.stride)}};
        unrolled<Items>([&](int j) {
          if (j < count) codes[j] = *next;
          ++next;
        });
      }
      unrolled<Items>([&](int j) { codes[j] <<= 8 * (sizeof(Code) - sizeof(Key)); });
    });
    unrolled<Items>([&](int j) { codes[j] = all_.code_of(codes[j]); });
  }

  __device__ Code code_of(index_t number) const {
    return all_.code_of<Code>(key_of(position_of(number)) << all_.unused_bits);
  }

  /// Makes a candidate the job's result at `place`.
  __device__ void write(const select_arguments& job, index_t place, index_t number) const {
    const index_t position = position_of(number);
    const auto store = [&]<class Word>(const operand& to, Word value) {
      *in_global_memory(&all_.shape.walk<Word>(to, lane_)[place]) = value;
    };
    with_register_for(job.index_size, [&]<class Index>(Index) {
      store(job.indices, static_cast<Index>(position));
    });
    if (!job.values.present()) return;
    with_unsigned_in<Code>(all_.key_size,
                           [&]<class Key>(Key) { store(job.values, *key_at<Key>(position)); });
  }

 private:
  __device__ bool is_pruned() const { return all_.groups.numbers.present(); }

  template <class Key>
  __device__ const Key* key_at(index_t position) const {
    return reinterpret_cast<const Key*>(keys_ + position * all_.keys.stride);
  }

  __device__ Code key_of(index_t position) const {
    Code key = 0;
    with_unsigned_in<Code>(all_.key_size, [&]<class Key>(Key) { key = *key_at<Key>(position); });
    return key;
  }

  __device__ index_t among_groups(index_t number) const {
    const index_t rank = number >> all_.groups.bits;
    index_t group = all_.groups.tail;
    if (rank < all_.chosen_groups) {
      group = *reinterpret_cast<const std::uint32_t*>(groups_ + rank * all_.groups.numbers.stride);
    }
    return number + ((group - rank) << all_.groups.bits);
  }

  __device__ index_t position_of(index_t number) const {
    return is_pruned() ? among_groups(number) : number;
  }

  const candidates& all_;
  index_t lane_;
  const std::byte* keys_;
  const std::byte* groups_ = nullptr;
};

}  // namespace stridewise::detail::cuda
