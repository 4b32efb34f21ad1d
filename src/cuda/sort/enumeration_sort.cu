// Sorts a short lane by comparing every key with every other. Each block places one row of
// `warp_threads` records, so the whole device shares work that takes no passes. It cannot work in
// place, since no block knows when the others have read the keys.

#include "cuda/sort/key_codec.hpp"
#include "cuda/sort/methods.hpp"
#include "cuda/sort/records.cuh"
#include "cuda/sort/step_kernel.cuh"
#include "cuda/sort/tuning.hpp"

#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

struct enumeration_state {
  key_codec codec;
  int size = 0;
  std::uint32_t kept = 0;
  int index_size = 0;  ///< 0 if there are no indices.
  record_columns input;
  record_columns output;
};

template <class Code>
class enumeration_step {
 public:
  __device__ void run(const enumeration_state& state) {
    const int own = static_cast<int>(blockIdx.x) * warp_threads + thread_index();
    const bool moves = thread_index() < warp_threads && own < state.size;
    Code key = 0;
    with_unsigned_in<Code>(state.codec.key_size, [&]<class Key>(Key) {
      const auto keys = as<const Key>(state.input.keys_at(state.input.first));
      if (moves) key = keys[own];
      load_codes(state, keys);
    });
    __syncthreads();
    ranks_[warp_index()][index_in_warp()] = count_earlier();
    __syncthreads();
    if (!moves) return;

    std::uint32_t rank = 0;
    for (const auto& part : ranks_) rank += part[thread_index()];
    if (rank >= state.kept) return;
    write(state.output.keys_at(state.output.first), state.codec.key_size, rank, key);
    write(state.output.payload_at(state.output.first), state.index_size, rank, own);
  }

 private:
  static constexpr int items = divide_up(longest_enumerated_lane, block_threads);

  template <class Key>
  __device__ void load_codes(const enumeration_state& state, strided_ptr<const Key> keys) {
    const int first = thread_index();
    const int end = static_cast<int>(gridDim.x) * warp_threads;
    Code loaded[items];
    unrolled<items>([&](int j) {
      const int i = first + j * block_threads;
      loaded[j] = i < state.size ? keys[i] : 0;
    });
    unrolled<items>([&](int j) {
      const int i = first + j * block_threads;
      if (i < end) codes_[i] = i < state.size ? state.codec.code_of(loaded[j]) : ~Code{0};
    });
  }

  /// How many keys in this warp's part of the rows come before this thread's key.
  __device__ std::uint32_t count_earlier() const {
    const Code own = codes_[blockIdx.x * warp_threads + index_in_warp()];
    std::uint32_t count = 0;
    for (unsigned row = warp_index(); row < gridDim.x; row += block_warps) {
      const auto add = [&](auto wins_ties) {
        unrolled<warp_threads>([&](int j) {
          const Code other = codes_[row * warp_threads + j];
          if (wins_ties(j) ? other <= own : other < own) ++count;
        });
      };
      if (row < blockIdx.x) add([](int) { return true; });
      if (row == blockIdx.x) add([column = index_in_warp()](int j) { return j < column; });
      if (row > blockIdx.x) add([](int) { return false; });
    }
    return count;
  }

  __device__ static void write(strided_ptr<std::byte> column, int size, std::uint32_t place,
                               std::uint64_t value) {
    if (column.get() == nullptr) return;
    with_unsigned(size,
                  [&]<class Word>(Word) { as<Word>(column)[place] = static_cast<Word>(value); });
  }

  alignas(16) Code codes_[items * block_threads];
  std::uint32_t ranks_[block_warps][warp_threads];
};

class enumeration_sort final : public sort_method {
 public:
  explicit enumeration_sort(const kernel_loader& loader)
      : kernels_{loader.load(kernel_of<enumeration_step<std::uint32_t>, enumeration_state>()),
                 loader.load(kernel_of<enumeration_step<std::uint64_t>, enumeration_state>())} {}

  bool takes(const sort_job& job) const override {
    return !is_in_place(job) && job.shape.length <= longest_enumerated_lane &&
           divide_up(job.shape.length, warp_threads) <= kernels_[job.key_size / 8].resident_blocks;
  }

  void run(const sort_job& job, address /*scratch*/, const destination& on) const override {
    const auto& kernel = kernels_[job.key_size / 8];
    const enumeration_state state{
        .codec = key_codec{job},
        .size = static_cast<int>(job.shape.length),
        .kept = static_cast<std::uint32_t>(job.kept),
        .index_size = static_cast<int>(job.payload.bytes()),
        .input = record_buffer{job.keys_in, {}}.first_lane(),
        .output = record_buffer{job.keys_out, job.payload_out}.first_lane()};
    launch_kernel(kernel.function, divide_up(state.size, warp_threads), block_threads,
                  kernel.shared_bytes, on.stream, state);
  }

 private:
  std::array<sized_kernel<enumeration_state>, 2> kernels_;  ///< For codes of 32 and 64 bits.
};

}  // namespace

loaded_method load_enumeration_sort(const kernel_loader& loader) {
  return std::make_unique<enumeration_sort>(loader);
}

}  // namespace stridewise::detail::cuda
