// Sorts 8- or 16-bit keys alone: counts how often each occurs, and then writes it so often.

#include "cuda/block/prefix_sum.cuh"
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

struct counting_state {
  strided_ptr<std::byte> input;
  strided_ptr<std::byte> output;
  std::uint32_t size = 0;
  bool keys_are_codes = false;
  key_order<std::uint64_t> order;
  std::uint32_t* ends = nullptr;  ///< For each code, how many keys are no greater.
};

template <class Key>
constexpr std::uint32_t codes_of = 1U << 8 * sizeof(Key);

/// Shared memory cannot count all 16-bit codes, so blocks that read the same keys take a slice
/// each.
template <class Key>
class count_step {
 public:
  static constexpr int threads = max_block_threads;
  static constexpr std::uint32_t bins = std::min(codes_of<Key>, std::uint32_t{most_counting_bins});
  static constexpr std::uint32_t slices = codes_of<Key> / bins;

  __device__ void run(const counting_state& state) {
    for (std::uint32_t i = thread_index(); i < bins; i += threads) counts_[i] = 0;
    __syncthreads();
    const std::uint32_t below = count(state);
    accumulate(sums_[0](below).total, state.ends + first_code());
  }

 private:
  __device__ static std::uint32_t first_code() { return blockIdx.x % slices * bins; }

  /// Returns how many of this thread's keys belong to lower slices.
  __device__ std::uint32_t count(const counting_state& state) {
    std::uint32_t below = 0;
    const auto count_by = [&](auto code_of) {
      key_vectors<Key>{as<Key>(state.input), state.size}.for_each(
          blockIdx.x / slices * threads + thread_index(), gridDim.x / slices * threads,
          [&](Key key) {
            const std::uint32_t bin = code_of(key) - first_code();
            if (slices == 1 || bin < bins) atomicAdd(&counts_[bin], 1);
            if (slices > 1) below += bin >> 31;
          });
    };
    if (state.keys_are_codes) {
      count_by([](Key key) { return key; });
    } else {
      count_by([order = state.order.as<Key>()](Key key) { return order.encode(key); });
    }
    return below;
  }

  /// Running sums add up as counts do, so each block adds its own, and none has to scan the total.
  __device__ void accumulate(std::uint32_t below, std::uint32_t* ends) {
    constexpr std::uint32_t rows = divide_up(bins, threads);  // For each warp.
    const std::uint32_t first = warp_index() * rows * warp_threads + index_in_warp();
    std::uint32_t own = 0;
    if (first < bins) unrolled<rows>([&](int row) { own += counts_[first + row * warp_threads]; });
    std::uint32_t before = below + from_thread(sums_[1](own).before, 0);
    if (first >= bins) return;
#pragma unroll 8
    for (std::uint32_t bin = first; bin < first + rows * warp_threads; bin += warp_threads) {
      const std::uint32_t through = warp_running_sum(counts_[bin]);
      atomicAdd(&ends[bin], before + through);
      before += from_thread(through, warp_threads - 1);
    }
  }

  std::uint32_t counts_[bins];
  prefix_sum<threads / warp_threads> sums_[2];
};

template <class Key>
__global__ void __launch_bounds__(count_step<Key>::threads)
    count_kernel(const __grid_constant__ counting_state state) {
  in_shared_memory<count_step<Key>>().run(state);
}

template <class Key>
class fill_step {
  using vectors = key_vectors<Key>;
  static constexpr std::uint32_t codes = codes_of<Key>;

  /// Finds the keys that belong at rising positions.
  class key_finder {
   public:
    __device__ explicit key_finder(const counting_state& state) : state_(state) {}

    /// Where the run of the key last found ends.
    __device__ std::uint32_t end() const { return end_; }

    __device__ Key at(std::uint32_t position) {
      if (position < end_) return key_;
      const auto reaches = [&](int code) { return state_.ends[code] > position; };
      // After the first search the code is seldom far, so strides double until they pass it.
      int stride = end_ == 0 ? codes : 1;
      for (; next_ + stride < int{codes} && !reaches(next_ + stride - 1); stride *= 2)
        next_ += stride;
      const int code = first_where(next_, min(next_ + stride, int{codes}) - 1, reaches);
      next_ = code + 1;
      end_ = state_.ends[code];
      return key_ = state_.order.template as<Key>().decode(static_cast<Key>(code));
    }

   private:
    const counting_state& state_;
    int next_ = 0;
    std::uint32_t end_ = 0;
    Key key_ = 0;
  };

  /// Calls `f` with this thread's indices below `count`. Each warp has one range of them.
  template <class Function>
  __device__ static void for_own(std::uint32_t count, Function f) {
    const std::uint32_t per_warp = (count / (gridDim.x * block_threads) + 1) * warp_threads;
    const std::uint32_t first = (warp_index() * gridDim.x + blockIdx.x) * per_warp;
    const std::uint32_t end = min(first + per_warp, count);
    for (std::uint32_t i = first + index_in_warp(); i < end; i += warp_threads) f(i);
  }

 public:
  __device__ static void run(const counting_state& state) {
    const vectors to{as<Key>(state.output), state.size};
    key_finder in_vectors{state};
    for_own(to.count(), [&](std::uint32_t i) {
      const std::uint32_t position = to.position(i);
      const std::uint32_t same = in_vectors.at(position) * (~0U / (codes - 1));
      if (position + vectors::width <= in_vectors.end()) {
        to[i] = {same, same, same, same};
        return;
      }
#pragma unroll 1
      for (std::uint32_t k = 0; k < vectors::width; ++k) {
        reinterpret_cast<Key*>(&to[i])[k] = in_vectors.at(position + k);
      }
    });
    key_finder in_loose{state};
    for_own(to.loose_count(),
            [&](std::uint32_t i) { to.loose(i) = in_loose.at(to.loose_position(i)); });
  }
};

class counting_sort final : public sort_method {
 public:
  explicit counting_sort(const kernel_loader& loader);

  bool takes(const sort_job& job) const override {
    return !job.stable && job.key_size <= 2 && kernels_[job.key_size - 1].count != nullptr &&
           (job.key_size == 1 || job.shape.length >= shortest_wide_counting);
  }
  index_t scratch_bytes(const sort_job& job) const override {
    return index_t{sizeof(std::uint32_t)} << 8 * job.key_size;
  }
  void run(const sort_job& job, address scratch, const destination& on) const override;

 private:
  struct kernels {
    void (*count)(counting_state) = nullptr;  ///< Null if it does not fit the device.
    int shared_bytes = 0;
    int slices = 1;
    int resident_blocks = 0;
    sized_kernel<counting_state> fill;
  };

  bool starts_early_;
  std::array<kernels, 2> kernels_;  ///< For 8 and 16 bits.
};

counting_sort::counting_sort(const kernel_loader& loader) : starts_early_(loader.starts_early) {
  const auto load = [&]<class Key>(Key) {
    kernels& own = kernels_[sizeof(Key) - 1];
    if (static_cast<int>(sizeof(count_step<Key>)) > loader.shared_limit) return;
    own.count = count_kernel<Key>;
    own.shared_bytes = sizeof(count_step<Key>);
    own.slices = count_step<Key>::slices;
    own.fill = loader.load(kernel_of<fill_step<Key>, counting_state>());
    load_kernel(own.count, own.shared_bytes);
    own.resident_blocks =
        loader.processors * resident_blocks(own.count, max_block_threads, own.shared_bytes);
  };
  load(std::uint8_t{});
  load(std::uint16_t{});
}

void counting_sort::run(const sort_job& job, address scratch, const destination& on) const {
  const kernels& own = kernels_[job.key_size - 1];
  const counting_state state{.input = {job.keys_in.origin.pointer(), bytes{job.keys_in.stride}},
                             .output = {job.keys_out.origin.pointer(), bytes{job.keys_out.stride}},
                             .size = static_cast<std::uint32_t>(job.shape.length),
                             .keys_are_codes = key_codec{job}.keys_are_codes,
                             .order = job.order,
                             .ends = reinterpret_cast<std::uint32_t*>(scratch.pointer())};
  const index_t useful = divide_up(job.shape.length, keys_per_counting_block);
  const index_t groups = std::clamp<index_t>(own.resident_blocks / own.slices, 1, useful);
  check(cudaMemsetAsync(state.ends, 0, scratch_bytes(job), on.stream), "starting a sort");
  launch_kernel(own.count, groups * own.slices, max_block_threads, own.shared_bytes, on.stream,
                state);
  launch_kernel(own.fill.function,
                std::min<index_t>(useful * job.key_size, own.fill.resident_blocks), block_threads,
                0, on.stream, state, starts_early_);
}

}  // namespace

loaded_method load_counting_sort(const kernel_loader& loader) {
  return std::make_unique<counting_sort>(loader);
}

}  // namespace stridewise::detail::cuda
