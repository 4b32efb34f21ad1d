#pragma once

#include "cuda/block/prefix_sum.cuh"
#include "cuda/block/striped_items.cuh"
#include "cuda/sort/sample_sort/round.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The runs of up to `block_threads` tiles, laid end to end, as an index from a record's number to
/// where it lies. It is in shared memory.
template <int Items>
class run_index {
 public:
  /// Each thread names a run. The records of the first are numbered from `first` on, and those from
  /// 0 to `size` are indexed. Returns the number that follows the last run. Ends with a barrier.
  __device__ index_t build(std::uint32_t place, std::uint32_t length, index_t first, int size) {
    for (int row = thread_index(); row < row_count; row += block_threads) rows_[row] = {};
    const std::uint32_t through = warp_running_sum(length);
    const warp_mask filled = warp_ballot(length > 0);
    lengths_.publish(through);
    runs_.publish(count_ones(filled));
    __syncthreads();
    const auto [before, total] = lengths_.collect(through - length);
    const std::uint32_t run = runs_.collect(count_before(filled)).before;

    const int own = static_cast<int>(max(first, index_t{-(1 << 30)})) + static_cast<int>(before);
    const int begin = max(own, 0);
    const int end = min(own + static_cast<int>(length), size);
    if (begin < end) {
      shifts_[run] = place - own;
      if (run > 0 && begin % warp_threads != 0) {
        atomicOr(&rows_[begin / warp_threads].heads, warp_mask{1} << begin % warp_threads);
      }
#pragma unroll 1
      for (int row = (begin + warp_threads - 1) / warp_threads; row * warp_threads < end; ++row) {
        rows_[row].first_run = run;
      }
    }
    __syncthreads();
    return first + total;
  }

  /// Where the record lies whose `number` is in a `row` and a `column` of `warp_threads`.
  __device__ std::uint32_t place_in(int row, int column, int number) const {
    const row_entry entry = rows_[row];
    const int heads = count_ones(entry.heads << (warp_threads - 1 - column));
    return number + shifts_[entry.first_run + heads];
  }

  /// Whether earlier tiles had an index of their own.
  bool is_partial;

  /// Free between one `build` and the next.
  __device__ prefix_sum<>& sum() { return lengths_; }

 private:
  static constexpr int row_count = block_warps * Items;

  struct alignas(8) row_entry {
    warp_mask heads;  ///< The records with which a later run starts.
    std::uint32_t first_run;
  };

  row_entry rows_[row_count];
  std::uint32_t shifts_[block_threads];  ///< For each run that is not empty.
  prefix_sum<> lengths_;
  prefix_sum<> runs_;
};

/// Loads the records of a task into `striped_items`, in their order, wherever they lie.
template <int Items>
class record_gather {
 public:
  /// For runs in more tiles than the index holds, as where a few keys have strayed far. It is too
  /// slow for anything else, and apart from the gather so that it alone goes to local memory. It is
  /// volatile, or the compiler reads it ahead even where it is not needed.
  using far_places = volatile index_t[Items];

  __device__ record_gather(const sort_round& round, const block_task& task, run_index<Items>& index,
                           far_places& places)
      : round_(round), task_(task), from_(task.from), index_(index), far_places_(places) {}

  __device__ void find() { find(from_.skipped, task_.size); }

  /// Finds `size` records, after so many `skipped` of the runs. May have barriers.
  __device__ void find(index_t skipped, int size) {
    if (from_.kind != record_source::layout::runs) return prefetch_payload();
    index_t begin = -skipped;
#pragma unroll 1
    for (std::uint32_t batch = 0;; batch += block_threads) {
      const index_t end = index_batch(batch, begin, size);
      if (batch == 0 && end >= size) return;
      const striped_items<Items> striped{size};
#pragma unroll 1
      for (int j = 0; j < Items; ++j) {
        const int number = striped.position(j);
        if (number >= begin && number < end && number < size) {
          far_places_[j] = index_t{batch} * round_.limits.tile_size + near_place(striped, j);
        }
      }
      if (end >= size) return;
      begin = end;
      __syncthreads();
    }
  }

  /// A `Register` has 8 bytes if and only if the column's words have.
  template <class Register>
  __device__ void load(const record_column& column, Register (&items)[Items]) const {
    const striped_items<Items> striped{task_.size};
    if (striped.idle()) return;
    if (from_.kind != record_source::layout::runs) {
      return column.load(column.in(buffer_of(round_, from_), from_.first), task_.begin, striped,
                         items);
    }
    // Runs are dense.
    const auto elements = column.in(round_.buffers[source_buffer], from_.first);
    if (index_.is_partial) {
      return column.with_words<Register>(elements, [&](auto words) {
        unrolled<Items>([&](int j) { items[j] = striped.has(j) ? words[far_places_[j]] : 0; });
      });
    }
    if constexpr (sizeof(Register) == 8) {
      // There are no registers to find all the places first.
      const Register* const words = as<const Register>(elements).get();
      unrolled<Items>([&](int j) {
        const std::uint32_t place = near_place(striped, j);
        items[j] = striped.has(j) ? words[place] : 0;
      });
    } else {
      load_narrow(column, elements, striped, items);
    }
  }

  template <class Code>
  __device__ void load_keys(Code (&keys)[Items]) const {
    load({record_column::of_keys, round_.codec.key_size, round_.payload}, keys);
  }

  /// Calls `f(keys, count)` with the `size` keys last found, a few at a time, in a loop that takes
  /// little code.
  template <class Code, int Batch, class Function>
  __device__ void for_each_few_keys(int size, Function f) const {
    const striped_items<Items> striped{size};
#pragma unroll 1
    for (int first = 0; first < Items && striped.has(first); first += Batch) {
      index_t places[Batch];
      int count = 0;
      unrolled<Batch>([&](int i) {
        count += first + i < Items && striped.has(first + i) ? 1 : 0;
        places[i] = index_.is_partial ? far_places_[first + count - 1]
                                      : near_place(striped, first + count - 1);
      });
      Code keys[Batch];
      with_unsigned_in<Code>(round_.codec.key_size, [&]<class Key>(Key) {
        unrolled<Batch>([&](int i) { keys[i] = as<const Key>(keys_of(round_, from_))[places[i]]; });
      });
      f(keys, count);
    }
  }

 private:
  /// The three widths share the code that finds the places.
  __device__ void load_narrow(const record_column& column, strided_ptr<std::byte> elements,
                              const striped_items<Items>& striped,
                              std::uint32_t (&items)[Items]) const {
    std::uint32_t places[Items];
    unrolled<Items>([&](int j) { places[j] = near_place(striped, j); });
    if (!striped.full()) {
      const std::uint32_t any = index_.place_in(0, 0, 0);
      unrolled<Items>([&](int j) { places[j] = striped.has(j) ? places[j] : any; });
    }
    column.with_words<std::uint32_t>(elements, [&](auto words) {
      // Each type gets a stride of its own, or all the addresses would be worked out first.
      const std::uint32_t stride = opaque(static_cast<std::uint32_t>(words.byte_stride()));
      unrolled<Items>(
          [&](int j) { items[j] = *add_bytes(words.get(), std::uint64_t{places[j]} * stride); });
    });
  }

  /// Returns the number that follows the records of so many tiles, of which `begin` is the first.
  __device__ index_t index_batch(std::uint32_t batch, index_t begin, int size) {
    const std::uint32_t tile = from_.first_tile + batch + thread_index();
    const run_table& runs = round_.source_runs;
    const std::uint32_t start = tile < from_.end_tile ? runs.start(tile, from_.first_bucket) : 0;
    const std::uint32_t length =
        tile < from_.end_tile ? runs.start(tile, from_.end_bucket) - start : 0;
    if (thread_index() == 0) index_.is_partial = batch > 0;
    const std::uint32_t place = thread_index() * round_.limits.tile_size + start;
    return index_.build(place, length, begin, size);
  }

  __device__ std::uint32_t near_place(const striped_items<Items>& striped, int j) const {
    const unsigned first = striped.position(0);
    return index_.place_in(first / warp_threads + j, first % warp_threads, striped.position(j));
  }

  /// The payload is loaded long after the keys, and can be on its way meanwhile.
  __device__ void prefetch_payload() const {
    if (thread_index() != 0) return;
    const auto payload = buffer_of(round_, from_).payload_at(from_.first);
    if (payload.get() == nullptr || payload.byte_stride() != round_.payload.bytes()) return;
    prefetch(payload.get(), task_.size * static_cast<int>(payload.byte_stride()));
  }

  const sort_round& round_;
  const block_task& task_;
  const record_source& from_;
  run_index<Items>& index_;
  far_places& far_places_;
};

}  // namespace stridewise::detail::cuda
