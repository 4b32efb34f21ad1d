#include "cuda/sort/lane_sorter.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail::cuda {
namespace {

std::size_t width_slot(index_t key_size) {
  return std::countr_zero(static_cast<std::size_t>(key_size));
}

lane_records columns_of(const record_buffer& buffer) {
  const auto column = [](const operand& part) {
    return lane_column{part.present() ? part.origin.pointer() : nullptr, part.stride};
  };
  return {column(buffer.keys), column(buffer.payload)};
}

lane_job describe(const sort_job& job) {
  return {.size = static_cast<std::uint32_t>(job.shape.length),
          .keys_are_codes = keys_are_codes(job),
          .order = job.stable ? job.order : job.order.without_ties(),
          .payload = job.payload,
          .input = columns_of({job.keys_in, job.payload_in}),
          .output = columns_of({job.keys_out, job.payload_out})};
}

/// Whether the digit sort is the quicker even for keys that spread well over buckets.
bool suits_digits(const sort_job& job) {
  const auto digits = divide_up(static_cast<int>(std::bit_width(job.order.mask)), digit_bits);
  if (digits <= 2 || job.shape.length <= longest_for_eight_digits) return true;
  if (job.stable && job.key_size == 4 && job.payload.size <= 4) return true;
  return digits <= 6 && job.shape.length <= longest_for_six_digits;
}

index_t counting_bytes(const sort_job& job) {
  return index_t{sizeof(std::uint32_t)} << 8 * job.key_size;
}

/// If blocks need several tiles each, the tiles shrink by whole warps until all need equally many.
index_t even_tile_size(const digit_kernel_info& kernel, index_t size) {
  const index_t most = index_t{kernel.keys_per_warp} * (kernel.threads / warp_threads);
  const index_t waves = divide_up(size, most * kernel.resident_blocks);
  if (waves == 1) return most;
  const index_t even = std::max(divide_up(size, waves * kernel.resident_blocks), least_digit_tile);
  return divide_up(even, kernel.keys_per_warp) * kernel.keys_per_warp;
}

/// Where a digit sort keeps its work, and the long sort that may go first.
struct digit_plan {
  digit_state digits;
  sort_state buckets;
  index_t scratch_bytes = 0;
};

digit_plan plan_digits(const sort_job& job, const long_sorter* buckets, address scratch) {
  digit_plan plan;
  scratch_layout parts;
  plan.digits.job = describe(job);
  take_list(scratch, parts, plan.digits.histogram, 1);
  // Room for the smallest tiles, so that scratch never shrinks as lanes grow.
  take_list(scratch, parts, plan.digits.tile_counts, divide_up(job.shape.length, least_digit_tile));
  method_choice* choice = nullptr;
  take_list(scratch, parts, choice, 1);
  if (buckets == nullptr) {
    lay_out_buffers(job, scratch, parts, plan.buckets);
    plan.scratch_bytes = parts.bytes();
  } else {
    const long_sort_plan first = buckets->plan(job, scratch, parts);
    plan.buckets = first.state;
    plan.digits.choice = plan.buckets.choice = choice;
    plan.scratch_bytes = first.scratch_bytes;
  }
  plan.digits.spare = columns_of(plan.buckets.buffers[spare_buffer]);
  plan.digits.home = columns_of(plan.buckets.buffers[home_buffer]);
  return plan;
}

}  // namespace

lane_sorter::lane_sorter(const long_sorter& buckets, int shared_limit, int processors)
    : buckets_(buckets) {
  for (const index_t key_size : {1, 2, 4, 8}) {
    lane_kernels& kernels = kernels_[width_slot(key_size)];
    kernels = with_unsigned(key_size, []<class Key>(Key) { return describe_lane_kernels<Key>(); });
    kernels.rank.load(shared_limit, processors);
    kernels.counting.load(shared_limit, processors);
    kernels.counting.resident_blocks -= kernels.counting.resident_blocks % kernels.counting_slices;
    for (digit_kernel_info& kernel : kernels.digits) kernel.load(shared_limit, processors);
  }
}

const lane_kernels& lane_sorter::kernels_for(const sort_job& job) const {
  return kernels_[width_slot(job.key_size)];
}

const digit_kernel_info& lane_sorter::digit_kernel_for(const sort_job& job) const {
  const auto& [small, medium, large] = kernels_for(job).digits;
  const auto serves = [&](const digit_kernel_info& kernel, index_t shortest) {
    return job.shape.length >= shortest && kernel.resident_blocks > 0 &&
           job.payload.size <= kernel.widest_word;
  };
  if (serves(large, shortest_for_large_tiles)) return large;
  return serves(medium, shortest_for_medium_tiles) ? medium : small;
}

lane_sorter::method lane_sorter::choose(const sort_job& job) const {
  const index_t size = job.shape.length;
  if (job.shape.count != 1 || job.segments.present() || job.kept < size) return method::none;
  if (size > longest_single_lane) return method::none;
  const lane_kernels& kernels = kernels_for(job);
  if (size <= longest_ranked_lane) {
    if (divide_up(size, warp_threads) <= kernels.rank.resident_blocks) return method::ranks;
    if (size <= buckets_.kernel_for(job).bucket_capacity) return method::none;
  }
  const bool repays_counting = job.key_size == 1 || size >= shortest_wide_counting;
  if (!job.stable && repays_counting && kernels.counting.resident_blocks > 0)
    return method::counting_sort;
  if (digit_kernel_for(job).resident_blocks == 0) return method::none;
  return suits_digits(job) ? method::digits : method::buckets_or_digits;
}

bool lane_sorter::takes(const sort_job& job) const { return choose(job) != method::none; }

index_t lane_sorter::scratch_bytes(const sort_job& job) const {
  const method chosen = choose(job);
  if (chosen == method::ranks) return 0;
  if (chosen == method::counting_sort) return counting_bytes(job);
  return plan_digits(job, chosen == method::digits ? nullptr : &buckets_, unplaced_scratch())
      .scratch_bytes;
}

void lane_sorter::sort(const sort_job& job, address scratch, cudaStream_t stream) const {
  const method chosen = choose(job);
  const lane_kernels& kernels = kernels_for(job);
  const index_t size = job.shape.length;
  if (chosen == method::ranks) {
    return kernels.rank.launch(divide_up(size, warp_threads), stream, describe(job));
  }
  if (chosen == method::counting_sort) {
    const counting_state state{describe(job), reinterpret_cast<std::uint32_t*>(scratch.pointer())};
    const index_t groups = divide_up(size, keys_per_counting_block);
    return kernels.counting.launch(groups * kernels.counting_slices, stream, state);
  }
  digit_plan plan = plan_digits(job, chosen == method::digits ? nullptr : &buckets_, scratch);
  if (chosen == method::buckets_or_digits) buckets_.launch(job, plan.buckets, stream);
  const digit_kernel_info& kernel = digit_kernel_for(job);
  plan.digits.tile_size = static_cast<std::uint32_t>(even_tile_size(kernel, size));
  kernel.launch(divide_up(size, plan.digits.tile_size), stream, plan.digits);
}

}  // namespace stridewise::detail::cuda
