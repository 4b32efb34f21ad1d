#pragma once

#include "cuda/block/thread.cuh"
#include "cuda/select/candidates.hpp"

#include <stridewise/pointer/strided_ptr.hpp>

#include <cstdint>

namespace stridewise::detail::cuda {

/// A candidate, in the order of a stable sort.
template <class Code>
struct alignas(8) numbered_code {
  int number;
  Code code;

  __device__ bool operator<(const numbered_code& other) const {
    if constexpr (sizeof(Code) == 4) return joined() < other.joined();
    return number < other.number ? code <= other.code : code < other.code;
  }

 private:
  __device__ std::uint64_t joined() const {
    return std::uint64_t{code} << 32 | static_cast<std::uint32_t>(number);
  }
};

/// The candidates of one lane, by their numbers. Unless it is `Prunable`, all keys are candidates.
template <class Code, bool Prunable = true>
class candidate_lane {
 public:
  __device__ candidate_lane(const candidates& all, index_t lane)
      : all_(all), lane_(lane), keys_(in_global_memory(all.shape.start(all.keys, lane))) {
    if (is_pruned())
      groups_ = in_global_memory(all.shape.walk<std::uint32_t>(all.groups.numbers, lane).get());
  }

  /// The codes of candidates that are `step` apart. Those beyond `last` repeat its code. Both it
  /// and `first` count from `origin`, which is a multiple of any group's length.
  template <int Items>
  __device__ void load(index_t origin, int first, int step, int last, Code (&codes)[Items]) const {
    if (!is_pruned() && all_.keys.stride == all_.key_size && first + (Items - 1) * step <= last) {
      with_unsigned_in<Code>(all_.key_size, [&]<class Key>(Key) {
        const Key* const keys = reinterpret_cast<const Key*>(keys_) + origin + first;
        unrolled<Items>([&](int j) { codes[j] = keys[j * step]; });
      });
    } else {
      constexpr int batch = Items < 8 ? Items : 8;
      unrolled<Items / batch>([&](int part) {
        int numbers[batch];
        unrolled<batch>([&](int j) { numbers[j] = min(first + (part * batch + j) * step, last); });
        load_anywhere(origin, numbers, codes + part * batch);
      });
    }
    unrolled<Items>([&](int j) { codes[j] = all_.code_of(at_top(codes[j])); });
  }

  __device__ Code code_of(index_t number) const {
    return all_.code_of(at_top(key_of(position_of(number))));
  }

  /// Makes a candidate the job's result at `place`.
  __device__ void write(const select_arguments& job, index_t place, index_t number) const {
    write_batch<1>(job, place, 0, 1, {number});
  }

  /// The same for the first `count` of some candidates, at places that are `step` apart.
  template <int Batch>
  __device__ void write_batch(const select_arguments& job, index_t first, int step, int count,
                              const index_t (&numbers)[Batch]) const {
    index_t positions[Batch];
    unrolled<Batch>([&](int j) { positions[j] = position_of(numbers[j]); });
    const auto store = [&]<class Word>(const operand& to, const Word(&words)[Batch]) {
      const strided_ptr<Word> places = all_.shape.walk<Word>(to, lane_) + first;
      unrolled<Batch>([&](int j) {
        if (j < count) *in_global_memory(&places[j * step]) = words[j];
      });
    };
    if (job.values.present()) {
      with_unsigned_in<Code>(all_.key_size, [&]<class Key>(Key) {
        Key keys[Batch];
        unrolled<Batch>([&](int j) { keys[j] = *key_at<Key>(positions[j]); });
        store(job.values, keys);
      });
    }
    with_register_for(job.index_size, [&]<class Index>(Index) {
      Index indices[Batch];
      unrolled<Batch>([&](int j) { indices[j] = static_cast<Index>(positions[j]); });
      store(job.indices, indices);
    });
  }

 private:
  __device__ bool is_pruned() const { return Prunable && all_.groups.numbers.present(); }

  /// A multiplication, since the pipeline for shifts is the busier one.
  __device__ Code at_top(Code key) const { return sizeof(Code) == 8 ? key : key * all_.to_top; }

  template <int Count>
  __device__ void load_anywhere(index_t origin, const int (&numbers)[Count], Code* keys) const {
    index_t positions[Count];
    if (is_pruned()) {
      const int bits = all_.groups.bits;
      const std::uint32_t* const groups = groups_ + (origin >> bits);
      const auto chosen =
          static_cast<int>(min(all_.chosen_groups - (origin >> bits), index_t{1} << 30));
      unrolled<Count>([&](int j) {
        const int rank = numbers[j] >> bits;
        const auto group =
            rank < chosen ? groups[rank] : static_cast<std::uint32_t>(all_.groups.tail);
        positions[j] = index_t{group} * (1U << bits) + (numbers[j] & ((1U << bits) - 1));
      });
    } else {
      unrolled<Count>([&](int j) { positions[j] = origin + numbers[j]; });
    }
    const std::byte* places[Count];
    unrolled<Count>([&](int j) { places[j] = keys_ + opaque(positions[j] * all_.keys.stride); });
    with_unsigned_in<Code>(all_.key_size, [&]<class Key>(Key) {
      unrolled<Count>([&](int j) { keys[j] = *reinterpret_cast<const Key*>(places[j]); });
    });
  }

  template <class Key>
  __device__ const Key* key_at(index_t position) const {
    return reinterpret_cast<const Key*>(keys_ + position * all_.keys.stride);
  }

  __device__ Code key_of(index_t position) const {
    Code key = 0;
    with_unsigned_in<Code>(all_.key_size, [&]<class Key>(Key) { key = *key_at<Key>(position); });
    return key;
  }

  __device__ index_t position_of(index_t number) const {
    if (!is_pruned()) return number;
    const index_t rank = number >> all_.groups.bits;
    const index_t group = rank < all_.chosen_groups ? groups_[rank] : all_.groups.tail;
    return number + ((group - rank) << all_.groups.bits);
  }

  const candidates& all_;
  index_t lane_;
  const std::byte* keys_;
  const std::uint32_t* groups_ = nullptr;
};

}  // namespace stridewise::detail::cuda
