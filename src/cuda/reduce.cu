#include "core/jobs/partials.hpp"
#include "cuda/block/intrinsics.cuh"
#include "cuda/runner.hpp"
#include "cuda/tile/launch.cuh"
#include "cuda/tile/team.cuh"

#include <stridewise/pointer/strided_ptr.hpp>

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

struct reduce_arguments : lane_arguments {
  int thread_spacing;
  int longest_fold;
  index_t stride;  ///< Between the elements of a thread.
};

/// Adds whole batches of elements to `total`, and moves `next` and `count` past them.
template <int Batch, class Operation, class Stored, class T>
__device__ void fold_batches(const Operation& op, strided_ptr<const Stored>& next, int& count,
                             T& total) {
  using number = Operation::number_type;
  const auto enter = [&](Stored stored) {
    if constexpr (sizeof(Stored) < sizeof(number)) {
      return op.enter(with_bits_of<number>(widen<slot_of<sizeof(number)>>(stored)));
    } else {
      return op.enter(with_bits_of<number>(stored));
    }
  };
#pragma unroll 1
  for (; count >= Batch; count -= Batch) {
    Stored batch[Batch];
#pragma unroll
    for (Stored& stored : batch) stored = *next++;
    T result = enter(batch[0]);
#pragma unroll
    for (int i = 1; i < Batch; ++i) result = op(result, enter(batch[i]));
    total = op(total, result);
  }
}

/// The result of the thread's elements, the first of which lies inside the view.
template <class Operation, class T = Operation::value_type>
__device__ T fold_elements(const Operation& op, const tile_cursor& from,
                           const reduce_arguments& job) {
  using slot = slot_of<sizeof(typename Operation::number_type)>;
  T total = op.identity;
  const auto fold = [&]<class Stored>(Stored) {
    strided_ptr<const Stored> next{from.element<Stored>(0), bytes{job.stride}};
    // In a lane of one element, the first axis that has room is another.
    int count =
        min((from.room_on_first_axis() >> (__ffs(job.thread_spacing) - 1)) + 1, job.longest_fold);
    constexpr int batch = is_scaled<Operation> ? 8 : 128 / std::max<int>(sizeof(Stored), 4);
    fold_batches<batch>(op, next, count, total);
    if constexpr (batch > 8) fold_batches<batch / 4>(op, next, count, total);
    fold_batches<1>(op, next, count, total);
  };
  if (!job.from.is_narrower) {
    fold(slot{});
  } else if constexpr (sizeof(slot) <= 8) {
    with_narrower_input<slot>(job.from.type, [&]<class Stored>(Stored zero) {
      if constexpr (widens_for<Stored, Operation>) fold(zero);
    });
  }
  return total;
}

/// Leaves the result of each lane's slots in the first.
template <class Slot, class Operation>
__device__ void combine_slots(const Operation& op, const team_layout& teams) {
  const team_member member{teams};
  await_tile();
  member.for_each_run<Slot>([&](Slot* run, int length) {
    const auto result = member.combine(op, fold_run(op, run, length)).all;
    if (member.rank() == 0 && length > 0) *run = with_bits_of<Slot>(op.leave(result));
  });
}

/// A thread that folds elements needs registers for them. If none does, more blocks fit.
template <int Size, bool ThreadsFold>
__global__ void __launch_bounds__(tile_threads,
                                  blocks_at_once(ThreadsFold || Size == 16 ? 4 : 6, tile_threads))
    reduce_kernel(const __grid_constant__ reduce_arguments job) {
  using slot = slot_of<Size>;
  const tile_cursor from{job.plan, tiling::from};
  take_over();
  if constexpr (!ThreadsFold) load_tile<slot>(from, job.from);

  with_operation<Size>(job.math, [&]<class Operation>(const Operation& op) {
    if constexpr (!is_scaled<Operation>) {
      if constexpr (ThreadsFold) {
        if (from.lands_inside(0)) {
          *from.slot<slot>(0) = with_bits_of<slot>(op.leave(fold_elements(op, from, job)));
        }
      }
      combine_slots<slot>(op, job.teams);
    }
  });
  __syncthreads();
  if (static_cast<int>(threadIdx.x) >= job.plan.walks[tiling::to].busy_threads) return;
  store_tile<slot>({job.plan, tiling::to}, job.to);
}

/// For a scaled product. Its slots hold the threads' values, which are wider than the numbers.
template <class Number>
__global__ void __launch_bounds__(tile_threads)
    product_kernel(const __grid_constant__ reduce_arguments job) {
  using operation = scaled_multiplication<Number>;
  using value = operation::value_type;
  const operation op{};
  const on_partials<operation> on_values;
  const tile_cursor from{job.plan, tiling::from};
  take_over();
  if (from.lands_inside(0)) {
    *from.slot<value>(0) = job.from.type == dtype::opaque ? fold_elements(on_values, from, job)
                                                          : fold_elements(op, from, job);
  }
  combine_slots<value>(on_values, job.teams);
  __syncthreads();

  const tile_cursor to{job.plan, tiling::to};
  if (!to.lands_inside(0)) return;
  const value result = *to.slot<value>(0);
  if (job.to.type == dtype::opaque) {
    *to.element<value>(0) = result;
  } else {
    using slot = slot_of<sizeof(Number)>;
    *to.slot<slot>(0) = with_bits_of<slot>(op.leave(result));
    store_tile<slot>(to, job.to);
  }
}

constexpr dtype scaled_types[] = {dtype::float32, dtype::float64, dtype::complex64,
                                  dtype::complex128};

auto* product_kernel_for(dtype type) {
  if (type == dtype::float32) return product_kernel<float>;
  if (type == dtype::float64) return product_kernel<double>;
  if (type == dtype::complex64) return product_kernel<complex_number<float>>;
  return product_kernel<complex_number<double>>;
}

auto* kernel_for(index_t size, bool threads_fold) {
  return with_slot_size(size, [&](auto slot) {
    return threads_fold ? reduce_kernel<slot(), true> : reduce_kernel<slot(), false>;
  });
}

class reduce_runner final : public runner<reduce_job> {
 public:
  reduce_runner() {
    for (const int size : slot_sizes) {
      for (const bool threads_fold : {false, true})
        load_tile_kernel(kernel_for(size, threads_fold));
    }
    for (const dtype type : scaled_types) load_tile_kernel(product_kernel_for(type));
    starts_early_ = can_start_early(kernel_for(4, true));
  }

  index_t scratch_bytes(const reduce_job& job) const override {
    return bytes_of_partials(job, chunks_in);
  }

  void run(const reduce_job& job, address scratch, const destination& on) const override {
    for_each_pass(job, scratch, chunks_in,
                  [&](const reduce_pass& pass) { launch(pass, on.stream); });
  }

 private:
  static index_t chunks_in(const reduce_pass& pass) { return lane_tiles{pass}.chunks(); }

  void launch(const reduce_pass& job, cudaStream_t stream) const {
    const lane_tiles tiles{job};
    const int spacing = tiles.thread_spacing();
    reduce_arguments arguments{{job, tiles},
                               spacing,
                               static_cast<int>(std::min<index_t>(job.shape.length, most_folded)),
                               spacing * job.from.stride};
    const dtype type = job.math.accumulator;
    auto* const kernel =
        job.math.is_scaled() ? product_kernel_for(type) : kernel_for(size_of(type), spacing != 0);
    launch_tiles(kernel, arguments, tiles.shared_bytes(), stream, starts_early_);
  }

  /// Whether a pass can start up during the last blocks of the one before.
  bool starts_early_ = false;
};

}  // namespace

template <>
loaded<reduce_job> load<reduce_job>(int /*device*/) {
  return std::make_unique<reduce_runner>();
}

}  // namespace stridewise::detail::cuda
