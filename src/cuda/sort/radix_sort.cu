// A pass for each byte of the codes, in three steps. The digits of each tile are counted; the
// counts are added up; and a block moves each tile's records to their places.

#include "cuda/block/match_rank.cuh"
#include "cuda/sort/copy_records.cuh"
#include "cuda/sort/key_codec.hpp"
#include "cuda/sort/key_vectors.cuh"
#include "cuda/sort/methods.hpp"
#include "cuda/sort/records.cuh"
#include "cuda/sort/step_kernel.cuh"
#include "cuda/sort/tuning.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

struct radix_pass {
  key_codec codec;
  payload_format payload;
  int shift = 0;
  std::uint32_t size = 0;
  std::uint32_t tile_size = 0;
  /// One block counts a chunk of 2^this tiles.
  int chunk_bits = 0;
  std::uint32_t chunks = 0;
  /// For each tile, each digit's count in the earlier tiles of its chunk.
  std::uint32_t* tile_counts = nullptr;
  /// For each digit, its count in each chunk and a spare. They become the counts before each, and
  /// the total.
  std::uint32_t* chunk_counts = nullptr;
  record_columns from;
  record_columns to;
  record_columns copy;  ///< If it has keys, the second step copies the records there, so that a
                        ///< pass can work in place.
};

constexpr int digit_bits = 8;
constexpr int digit_values = 1 << digit_bits;

__device__ std::uint32_t* counts_of(const radix_pass& pass, int digit) {
  return pass.chunk_counts + digit * (pass.chunks + 1);
}

/// Calls `f` with the function from a key to its digit.
template <class Code, class Function>
__device__ void with_digit_of(const radix_pass& pass, Function f) {
  const auto digit = [&](Code code) {
    return static_cast<std::uint32_t>(code >> pass.shift) % digit_values;
  };
  pass.codec.keys_are_codes ? f(digit)
                            : f([&](Code key) { return digit(pass.codec.code_of(key)); });
}

template <class Code>
class count_step {
 public:
  __device__ void run(const radix_pass& pass) {
    const int tiles = 1 << pass.chunk_bits;
    const std::uint32_t first_tile = blockIdx.x << pass.chunk_bits;
    by_block(tiles * digit_values, [&](int i) { counts_[i] = 0; });
    __syncthreads();

    const int threads = block_threads >> pass.chunk_bits;
    const int tile = (thread_index() << pass.chunk_bits) / block_threads;
    const std::uint32_t begin = min((first_tile + tile) * pass.tile_size, pass.size);
    const auto keys = pass.from.keys_at(pass.from.after(pass.from.first, begin));
    std::uint32_t* const own = counts_ + tile * digit_values;
    with_unsigned_in<Code>(pass.codec.key_size, [&]<class Key>(Key) {
      with_digit_of<Code>(pass, [&](auto digit_of) {
        key_vectors<Key>{as<Key>(keys), min(pass.size - begin, pass.tile_size)}.for_each(
            thread_index() & (threads - 1), threads,
            [&](Key key) { atomicAdd(&own[digit_of(key)], 1); });
      });
    });
    __syncthreads();

    const int digit = thread_index();
    if (digit >= digit_values) return;
    std::uint32_t before = 0;
    for (int i = 0; i < tiles; ++i) {
      pass.tile_counts[(first_tile + i) * digit_values + digit] = before;
      before += counts_[i * digit_values + digit];
    }
    counts_of(pass, digit)[blockIdx.x] = before;
  }

 private:
  std::uint32_t counts_[block_warps * digit_values];
};

/// A block for each digit.
class scan_step {
 public:
  __device__ void run(const radix_pass& pass) {
    std::uint32_t* const counts = counts_of(pass, static_cast<int>(blockIdx.x));
    std::uint32_t earlier = 0;
    for (std::uint32_t first = 0; first <= pass.chunks; first += block_threads) {
      const std::uint32_t chunk = first + thread_index();
      const auto [before, total] = sum_(chunk < pass.chunks ? counts[chunk] : 0);
      if (chunk <= pass.chunks) counts[chunk] = earlier + before;
      earlier += total;
      __syncthreads();
    }
    if (pass.copy.first.keys != nullptr)
      copy_records(pass.from, pass.copy, pass.size, pass.codec.key_size, pass.payload, false);
  }

 private:
  prefix_sum<> sum_;
};

/// A block for each tile. Blocks that run at the same time write next to each other.
template <class Code, int Items>
class scatter_step {
 public:
  __device__ void run(const radix_pass& pass) {
    const std::uint32_t begin = blockIdx.x * tile_size;
    const int size = static_cast<int>(min(pass.size - begin, tile_size));
    if (const auto width = static_cast<int>(pass.payload.bytes());
        thread_index() == block_threads - 1 && pass.from.payload_stride == width) {
      prefetch(pass.from.after(pass.from.first, begin).payload, size * width);
    }
    const int digit = thread_index();
    std::uint32_t total = 0;
    std::uint32_t in_earlier_chunks = 0;
    std::uint32_t in_own_chunk = 0;
    if (digit < digit_values) {
      total = counts_of(pass, digit)[pass.chunks];
      in_earlier_chunks = counts_of(pass, digit)[blockIdx.x >> pass.chunk_bits];
      in_own_chunk = pass.tile_counts[blockIdx.x * digit_values + digit];
    }

    const striped_items<Items> striped{size};
    const record_pointers own = pass.from.after(pass.from.first, begin);
    const record_column key_column{record_column::of_keys, pass.codec.key_size, pass.payload};
    Code keys[Items];
    key_column.load(pass.from.keys_at(own), begin, striped, keys);
    const packed<Items, 16> places = rank(pass, striped, keys);
    stage(striped, places, keys);
    const std::uint32_t lower = sum_(total).before;
    if (digit < digit_values)
      shifts_[digit] = lower + in_earlier_chunks + in_own_chunk - ranks_.start_of(digit);
    __syncthreads();

    with_register_for(static_cast<int>(pass.payload.size), [&]<class Register>(Register) {
      move_records<Register>(pass, own, size, places);
    });
  }

 private:
  static constexpr std::uint32_t tile_size = block_threads * Items;

  __device__ packed<Items, 16> rank(const radix_pass& pass, const striped_items<Items>& striped,
                                    const Code (&keys)[Items]) {
    std::uint32_t places[Items];
    with_digit_of<Code>(pass, [&](auto digit_of) {
      unrolled<Items>([&](int j) { places[j] = digit_of(keys[j]); });
    });
    ranks_.template run<digit_bits>(striped, places, digit_bits);
    packed<Items, 16> kept;
    unrolled<Items>([&](int j) { kept.set(j, places[j]); });
    return kept;
  }

  /// It follows the members, and a launch makes it as large as the records need.
  template <class Register>
  __device__ Register* staged() {
    return reinterpret_cast<Register*>(this + 1);
  }

  /// Records pass through shared memory, so that neighbouring threads write neighbouring ones.
  template <class Register>
  __device__ void stage(const striped_items<Items>& striped, const packed<Items, 16>& places,
                        const Register (&words)[Items]) {
    if (!striped.idle()) unrolled<Items>([&](int j) { staged<Register>()[places[j]] = words[j]; });
  }

  /// Writes the staged keys while the payload's first word is on its way, and then each word.
  template <class Register>
  __device__ void move_records(const radix_pass& pass, record_pointers from, int size,
                               const packed<Items, 16>& places) {
    const striped_items<Items> striped{size};
    Register words[Items]{};
    const auto load = [&](int word) {
      record_column{word, 0, pass.payload}.load(pass.from.payload_at(from), blockIdx.x * tile_size,
                                                striped, words);
    };
    if (pass.payload.count > 0) load(0);

    packed<Items, 8> digits;
    with_digit_of<Code>(pass, [&, own = staged<Code>() + thread_index()](auto digit_of) {
      unrolled<Items>([&](int j) { digits.set(j, digit_of(own[j * block_threads])); });
    });
    if (pass.to.first.keys != nullptr)
      write_staged<Code>(pass, {record_column::of_keys, pass.codec.key_size, pass.payload}, size,
                         digits);
#pragma unroll 1
    for (int word = 0; word < pass.payload.count; ++word) {
      if (word > 0) load(word);
      __syncthreads();
      stage(striped, places, words);
      __syncthreads();
      write_staged<Register>(pass, {word, 0, pass.payload}, size, digits);
    }
  }

  template <class Register>
  __device__ void write_staged(const radix_pass& pass, const record_column& column, int size,
                               const packed<Items, 8>& digits) {
    const int first = thread_index();
    column.with_output_words<Register>(
        column.in(pass.to, pass.to.first), [&]<class Word>(strided_ptr<Word> to) {
          const auto write = [&](auto target, int j) {
            const std::uint32_t i = first + j * block_threads;
            target[i + shifts_[digits[j]]] = static_cast<Word>(staged<Register>()[i]);
          };
          if (size == tile_size && to.byte_stride() == sizeof(Word))
            return unrolled<Items>([&](int j) { write(to.get(), j); });
          unrolled<Items>([&](int j) {
            if (first + j * block_threads < size) write(to, j);
          });
        });
  }

  std::uint32_t shifts_[digit_values];  ///< From a place in the tile to that in the lane.
  match_rank ranks_;
  prefix_sum<> sum_;
};

template <class Code, int... Items>
sized_kernels<radix_pass> load_scatters(const kernel_loader& loader) {
  return loader.load(
      sized_kernels<radix_pass>{
          kernel_of<scatter_step<Code, Items>, radix_pass,
                    (block_threads * Items > usual_radix_tile ? 1 : blocks_per_processor)>(
              block_threads * Items)...},
      [](const auto& kernel) { return kernel.size * static_cast<int>(sort_job::max_payload); });
}

struct radix_plan {
  std::uint32_t* tile_counts = nullptr;
  std::uint32_t* chunk_counts = nullptr;
  record_buffer spare;  ///< Absent if one pass goes straight to the output.
  index_t scratch_bytes = 0;
};

/// Smaller tiles and chunks than the largest are used only while they make a `wave` or two of
/// blocks.
radix_plan lay_out(const sort_job& job, index_t largest_tile, index_t wave, address scratch) {
  const index_t most_tiles = job.shape.length / largest_tile +
                             std::min(job.shape.length / block_threads, wave) + block_warps + 1;
  const index_t most_chunks = std::min(most_tiles, most_tiles / block_warps + 2 * wave + 1);
  radix_plan plan;
  scratch_layout parts;
  take_list(scratch, parts, plan.tile_counts, digit_values * most_tiles);
  take_list(scratch, parts, plan.chunk_counts, digit_values * (most_chunks + 1));
  const bool has_two_passes = bytes_compared(job) == 2;
  if (has_two_passes || is_in_place(job)) {
    const index_t payload_size =
        has_two_passes || job.payload_in.present() ? payload_format{job}.bytes() : 0;
    plan.spare = {take_column(job, scratch, parts, job.key_size),
                  take_column(job, scratch, parts, payload_size)};
  }
  plan.scratch_bytes = parts.bytes();
  return plan;
}

class radix_sort final : public sort_method {
 public:
  explicit radix_sort(const kernel_loader& loader)
      : loader_(loader),
        counts_{loader.load(kernel_of<count_step<std::uint32_t>, radix_pass>()),
                loader.load(kernel_of<count_step<std::uint64_t>, radix_pass>())},
        scan_(loader.load(kernel_of<scan_step, radix_pass>())),
        scatters_{load_scatters<std::uint32_t, 4, 8, 16, 44>(loader),
                  load_scatters<std::uint64_t, 8>(loader)} {}

  index_t scratch_bytes(const sort_job& job) const override {
    return plan_for(job, unplaced_scratch()).scratch_bytes;
  }
  void run(const sort_job& job, address scratch, const destination& on) const override;

 private:
  const sized_kernel<radix_pass>& scatter_for(const sort_job& job, index_t tile_size) const {
    return smallest_for(scatters_[job.key_size / 8], tile_size);
  }
  radix_plan plan_for(const sort_job& job, address scratch) const {
    return lay_out(job, scatter_for(job, usual_radix_tile).size, loader_.wave(), scratch);
  }

  kernel_loader loader_;
  /// For codes of 32 and 64 bits.
  std::array<sized_kernel<radix_pass>, 2> counts_;
  sized_kernel<radix_pass> scan_;
  std::array<sized_kernels<radix_pass>, 2> scatters_;
};

void radix_sort::run(const sort_job& job, address scratch, const destination& on) const {
  const radix_plan plan = plan_for(job, scratch);
  const index_t size = job.shape.length;
  radix_pass pass;
  pass.codec = key_codec{job};
  pass.payload = payload_format{job};
  pass.size = static_cast<std::uint32_t>(size);
  pass.tile_counts = plan.tile_counts;
  pass.chunk_counts = plan.chunk_counts;
  pass.from = record_buffer{job.keys_in, job.payload_in}.first_lane();
  const record_columns spare = plan.spare.first_lane();
  const bool widens = pass.payload.widens;
  const int passes = bytes_compared(job);
  if (passes == 1) pass.copy = spare;

  kernel_chain chain{loader_, on.stream};
  for (int number = 1; number <= passes; ++number) {
    pass.to = number < passes ? spare : record_buffer{job.keys_out, job.payload_out}.first_lane();
    pass.payload.widens = widens && number == passes;
    const bool wants_long_runs = pass.to.first.keys != nullptr && size >= shortest_for_long_runs;
    const auto& scatter = scatter_for(
        job, wants_long_runs ? size : std::min(size / loader_.wave(), usual_radix_tile));
    const index_t tiles = divide_up(size, scatter.size);
    const index_t tiles_per_chunk =
        power_at_most(std::clamp<index_t>(tiles / loader_.wave(), 1, block_warps));
    pass.tile_size = static_cast<std::uint32_t>(scatter.size);
    pass.chunk_bits = bits_for(tiles_per_chunk);
    pass.chunks = static_cast<std::uint32_t>(divide_up(tiles, tiles_per_chunk));
    chain.launch_all(counts_[job.key_size / 8], pass.chunks, pass);
    chain.launch_all(scan_, digit_values, pass);
    if (pass.copy.first.keys != nullptr) pass.from = spare;
    chain.launch_all(scatter, tiles, pass,
                     scatter.size * (std::max(job.key_size, pass.payload.size) == 8 ? 8 : 4));
    pass.from = spare;
    pass.shift += digit_bits;
  }
}

}  // namespace

loaded_method load_radix_sort(const kernel_loader& loader) {
  return std::make_unique<radix_sort>(loader);
}

}  // namespace stridewise::detail::cuda
