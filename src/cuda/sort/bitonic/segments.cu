#include "cuda/runtime.hpp"
#include "cuda/sort/bitonic/tile_sort.cuh"
#include "cuda/sort/segments/state.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

/// The segments of a block's tile, in shared memory. Those that it lacks are empty.
struct segment_table {
  short_segment of[network_threads];
};

/// Each step takes the next slot for each thread, so a warp stays within one segment.
class segment_cursor {
 public:
  __device__ segment_cursor(const segment_table& table, int bits, strided_ptr<std::byte> column)
      : table_(&table), bits_(bits), column_(column) {}

  template <int Batch, class Read, class Write>
  __device__ void move_each(Read read, Write write) const {
#pragma unroll 1
    for (int first = 0; first < network_items; first += Batch) {
      decltype(read(0)) batch[Batch];
      unrolled<Batch>([&](int i) {
        if (lands_inside(first + i)) batch[i] = read(first + i);
      });
      unrolled<Batch>([&](int i) {
        if (lands_inside(first + i)) write(first + i, batch[i]);
      });
    }
  }

  template <class Function>
  __device__ void for_each_step(Function f) const {
#pragma unroll 8
    for (int step = 0; step < network_items; ++step) {
      if (lands_inside(step)) f(step);
    }
  }

  template <class T>
  __device__ T* element(int step) const {
    return reinterpret_cast<T*>((column_ + (first_position(step) + position(step))).get());
  }
  __device__ static std::uint32_t place(int step) { return place_of(slot(step)); }
  __device__ index_t first_position(int step) const {
    return static_cast<index_t>(owner(step).begin);
  }

 private:
  __device__ static std::uint32_t slot(int step) { return step * network_threads + threadIdx.x; }
  __device__ short_segment owner(int step) const { return table_->of[slot(step) >> bits_]; }
  __device__ std::uint32_t position(int step) const { return slot(step) & ((1U << bits_) - 1); }
  __device__ bool lands_inside(int step) const { return position(step) < owner(step).size; }

  const segment_table* table_;
  int bits_;
  strided_ptr<std::byte> column_;
};

struct segment_tile {
  const segment_state& state;
  const segment_table& table;
  int kind;
  int segments;

  __device__ int bits() const { return thread_bits + kind; }
  __device__ int length() const { return table.of[threadIdx.x >> kind].size; }
  __device__ int used_slots() const { return segments << bits(); }

  __device__ segment_cursor cursor(column which, index_t byte_offset) const {
    const record_columns& lane = which == key_column ? state.input : state.output;
    const auto whole =
        which == payload_column ? lane.payload_at(lane.first) : lane.keys_at(lane.first);
    return {table, bits(), {whole.get() + byte_offset, bytes{whole.byte_stride()}}};
  }
};

/// Only the device knows the lists' lengths, so blocks take tiles in turn, the slowest kinds first.
template <class Form>
__global__ void __launch_bounds__(network_threads, Form::blocks_per_processor)
    short_segments_kernel(const __grid_constant__ segment_state state) {
  __shared__ segment_table table;
  index_t number = blockIdx.x;
  for (int kind = length_classes - 1; kind >= 0;) {
    const auto listed = static_cast<index_t>(state.counters->listed[kind]);
    const int bits_per_tile = state.job.tile_bits - thread_bits - kind;
    const int per_tile = 1 << bits_per_tile;
    const index_t first = number * per_tile;
    if (first >= listed) {
      number -= (listed + per_tile - 1) >> bits_per_tile;
      --kind;
      continue;
    }
    const auto segments = static_cast<int>(min(listed - first, index_t{per_tile}));
    const int own = static_cast<int>(threadIdx.x);
    table.of[own] = own < segments ? state.short_lists[kind].entries[first + own] : short_segment{};
    __syncthreads();
    const segment_tile tile{state, table, kind, segments};
    network_sort<Form, segment_tile>{state.job, tile}.run();
    __syncthreads();
    number += gridDim.x;
  }
}

auto* kernel_for(int form) {
  return with_network_form(form, []<class Form>(Form) { return short_segments_kernel<Form>; });
}

}  // namespace

void load_short_segment_kernels(int shared_limit) {
  for (int form = 0; form < network_forms; ++form) {
    load_kernel(kernel_for(form),
                std::min(most_shared_bytes(form), shared_limit - segment_table_bytes));
  }
}

void sort_short_segments(const segment_state& state, int processors, cudaStream_t stream) {
  // A few times as many blocks as run at once, so that those which end early are replaced.
  constexpr int most_blocks_per_processor = 24;
  const index_t blocks =
      std::min({index_t{processors} * most_blocks_per_processor, state.offsets.count,
                (2 * state.length >> state.job.tile_bits) + length_classes});
  launch_kernel(kernel_for(state.job.form), blocks, network_threads,
                state.job.shared_bytes(most_lane_bits), stream, state);
}

}  // namespace stridewise::detail::cuda
