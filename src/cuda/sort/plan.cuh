#pragma once

#include "cuda/sort/bounds.cuh"
#include "cuda/sort/classify.cuh"
#include "cuda/sort/round.cuh"

#include <cstdint>

namespace stridewise::detail::cuda {

/// The first step of a round: chooses each segment's buckets from a sample.
///
/// Any map puts the sample's least and greatest keys in different buckets, or settles them, so
/// every round makes progress. The sample's places come from the clock, so no input can be built
/// to mislead it. That changes the time a sort takes, never its result.
template <class Tuning>
class plan_step {
 public:
  __device__ void run(const sort_round<Tuning>& round) {
    const std::uint32_t count = round.segment_count();
    for (std::uint32_t index = blockIdx.x; index < count; index += gridDim.x) {
      const index_t length = round.state.shape.length;
      segment own = round.listed()
                        ? round.segments()[index]
                        : segment{index, 0, length, index * round.tiles_in(length), false, {}};
      if (!own.settled) own.map = choose_buckets(round, own);
      __syncthreads();
      if (thread_index() == 0) round.segments()[index] = own;
    }
  }

 private:
  using key = typename Tuning::key;
  using code = typename Tuning::code;
  static constexpr int batch_size = block_threads * sample_items;
  static constexpr int cells_per_thread = table_cells / block_threads;

  /// One key from a random place in each of `batch_size` equal ranges.
  __device__ static void draw(const sort_round<Tuning>& round, const segment& own,
                              code (&sample)[sample_items]) {
    const auto keys = round.source_keys(own);
    std::uint64_t random = (clock64() * block_threads + thread_index()) * 0x9e3779b97f4a7c15;
    unrolled<sample_items>([&](int j) {
      random = (random ^ random >> 29) * 0xbf58476d1ce4e5b9;
      constexpr std::uint64_t index_range = ~std::uint64_t{0} / batch_size + 1;
      const std::uint64_t place =
          (j * block_threads + thread_index()) * index_range + random / batch_size;
      sample[j] = keys[static_cast<index_t>(__umul64hi(place, own.size))];
    });
    unrolled<sample_items>([&](int j) { sample[j] = round.code_of(sample[j]); });
  }

  __device__ bucket_map choose_buckets(const sort_round<Tuning>& round, const segment& own) {
    code sample[sample_items];
    draw(round, own, sample);
    bounds<code> range;
    for (const code value : sample) range.include(value);
    range = range.over_block(code_bounds_);
    if (round.number == 0 && round.state.choice != nullptr) {
      const bool clustered = is_clustered(sample, range, own.size);
      const bool looks_presorted = !clustered && is_monotone(sample);
      if (thread_index() == 0) *round.state.choice = {clustered, looks_presorted, false, false};
      if (clustered) return {};
    }
    clear_cells();

    // One more code at each end catches the keys that lie beyond the sample.
    const bounds<code> widened{range.lowest - (range.lowest > 0),
                               range.highest + (range.highest < static_cast<key>(~key{0}))};
    if (widened.highest - widened.lowest < max_fan_out) {
      return {widened.lowest, widened.highest, 8 * sizeof(code) - 8, 256, -1, true};
    }

    const auto cells = linear_steps<code>::over(range, table_cells);
    const auto batches =
        static_cast<int>(min(own.size / keys_per_sample_batch + 1, index_t{max_sample_batches}));
    for (int batch = 0; batch < batches; ++batch) {
      if (batch > 0) draw(round, own, sample);
      for (const code value : sample) atomicAdd(&below_[cells.step(clamp_to(range, value))], 1);
    }
    accumulate_cells();

    const float peak = peak_density();
    const sort_state& state = round.state;
    if (peak > even_enough && own.size >= state.keys_per_table) {
      // Segments this long cannot start in the same range of `keys_per_table`.
      const index_t table = (own.lane * state.shape.length + own.begin) / state.keys_per_table;
      write_table(state.tables[table], fan_out(own.size, sampled_fill));
      return {range.lowest, range.highest,           cells.shift,
              cells.scale,  static_cast<int>(table), false};
    }
    const auto steps = linear_steps<code>::over(
        range, peak > very_uneven ? max_fan_out : fan_out(own.size, even_fill / peak));
    return {range.lowest, range.highest, steps.shift, steps.scale, -1, false};
  }

  /// Ends with a barrier.
  __device__ void clear_cells() {
    for (int i = thread_index(); i < table_cells; i += block_threads) below_[i] = 0;
    __syncthreads();
  }

  __device__ static bool is_monotone(const code (&sample)[sample_items]) {
    bool has_descent = false;
    bool rises = false;
    for (const code value : sample) {
      const code next = __shfl_down_sync(whole_warp, value, 1);
      has_descent |= value > next;
      rises |= value < next;
    }
    return __syncthreads_or(has_descent) == 0 || __syncthreads_or(rises) == 0;
  }

  /// Whether many keys would still share a bucket after two rounds, as their fullest cell shows
  /// when it is cut into cells again.
  __device__ bool is_clustered(const code (&sample)[sample_items], bounds<code> range,
                               index_t size) {
    const bool small = size <= longest_in_few_rounds;
    std::uint32_t count = 0;
    for (int depth = 0; depth < 2; ++depth) {
      const auto cells = linear_steps<code>::over(range, table_cells);
      const auto inside = [&](code value) { return clamp_to(range, value) == value; };
      clear_cells();
      bounds<std::uint32_t> ranks;
      for (const code value : sample) {
        const std::uint32_t cell = cells.step(value);
        if (inside(value)) ranks.include(atomicAdd(&below_[cell], 1) * table_cells + cell);
      }
      const std::uint32_t fullest = ranks.over_block(count_bounds_).highest;
      count = fullest / table_cells;
      if (count < (small ? most_in_small_lump : most_in_lump)) return false;
      bounds<code> lump;
      for (const code value : sample) {
        if (inside(value) && cells.step(value) == fullest % table_cells) lump.include(value);
      }
      range = lump.over_block(code_bounds_);
    }
    return range.lowest != range.highest || (small && count <= most_in_tied_lump);
  }

  /// Turns the sample's count in each cell into its count below that cell.
  __device__ void accumulate_cells() {
    __syncthreads();
    auto& own = reinterpret_cast<std::uint32_t (*)[cells_per_thread]>(below_)[thread_index()];
    std::uint32_t total = 0;
    block_scan<std::uint32_t>{scan_}.ExclusiveSum(own, own, total);
    if (thread_index() == 0) below_[table_cells] = total;
    __syncthreads();
  }

  /// The density of the sample where it is densest, over its mean. Narrow spans hold few samples,
  /// so they count only if they stand far above the noise.
  __device__ float peak_density() {
    const auto scaled_count = [&](int spans) {
      const int width = table_cells / spans;
      const int first = thread_index() % spans * width;
      return (below_[first + width] - below_[first]) * spans;
    };
    bounds<std::uint32_t> density;
    density.include(max(scaled_count(16), scaled_count(max_fan_out) / 3));
    return __fdividef(static_cast<float>(density.over_block(count_bounds_).highest),
                      static_cast<float>(below_[table_cells]));
  }

  /// Enough buckets that they come out `fill` full; where that takes two rounds, about its root.
  __device__ static int fan_out(index_t size, float fill) {
    const float full_buckets = static_cast<float>(size) * (1.0F / Tuning::bucket_capacity);
    float wanted = __fdividef(full_buckets, fill);
    if (full_buckets > even_fill * max_fan_out)
      wanted = first_round_surplus * wanted * rsqrtf(wanted);
    return static_cast<int>(fminf(fmaxf(wanted + 1, min_fan_out), max_fan_out));
  }

  __device__ void write_table(quantile_table& table, int buckets) const {
    // The first cell gets a bucket more, which keeps the greatest key out of the least one's.
    const auto start_of = [&](int cell) -> std::uint32_t {
      return cell == 0 ? 0 : 256 + below_[cell] * ((buckets - 1) * 256 - 1) / below_[table_cells];
    };
    for (int cell = thread_index(); cell < table_cells; cell += block_threads) {
      table.cells[cell] = cell_between(start_of(cell), start_of(cell + 1));
    }
  }

  std::uint32_t below_[table_cells + 1];
  typename block_scan<std::uint32_t>::TempStorage scan_;
  typename bounds<code>::storage code_bounds_;
  typename bounds<std::uint32_t>::storage count_bounds_;
};

}  // namespace stridewise::detail::cuda
