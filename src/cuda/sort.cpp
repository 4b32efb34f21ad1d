#include "cuda/sort.hpp"

#include "core/lanes.hpp"
#include "core/memory.hpp"
#include "cuda/runtime.hpp"
#include "cuda/sort/state.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail::cuda {
namespace {

std::size_t kernel_slot(index_t key_size, bool stable) {
  return 2 * std::countr_zero(static_cast<std::size_t>(key_size)) + (stable ? 1 : 0);
}

/// Fills in the kernel's argument, and returns how many bytes after `scratch` it uses.
index_t lay_out(const sort_job& job, const sort_kernel_info& kernel, address scratch,
                sort_state& state) {
  state.shape = job.shape;
  state.payload = job.payload;
  state.buffers[input_buffer] = {job.keys_in, job.payload_in};
  state.output = {job.keys_out, job.payload_out};
  state.order = job.order;
  state.keys_are_codes =
      job.order == make_key_order(find_dtype(number_kind::unsigned_, job.key_size), {});
  if (job.shape.length <= kernel.bucket_capacity) return 0;

  const index_t size = job.shape.size();
  scratch_layout parts;
  const auto fresh = [&](index_t element_size) {
    return dense_operand(job.shape, scratch + parts.add(size, element_size), element_size);
  };
  // Scattering into a strided output would waste most of each memory transaction.
  const auto serves = [](const operand& output, index_t element_size) {
    return output.present() && output.stride == element_size;
  };
  const index_t payload_size = job.payload.bytes();
  const bool keys_at_home = serves(job.keys_out, job.key_size);
  const bool payload_at_home = payload_size == 0 || serves(job.payload_out, payload_size);
  state.buffers[spare_buffer] = {fresh(job.key_size), fresh(payload_size)};
  state.buffers[home_buffer] = {keys_at_home ? job.keys_out : fresh(job.key_size),
                                payload_at_home ? job.payload_out : fresh(payload_size)};
  state.home_is_output = (keys_at_home || !job.keys_out.present()) && payload_at_home;

  // The segments of one round are larger than a bucket and, within a lane, share no key.
  index_t segments = size / kernel.bucket_capacity;
  if (job.key_size <= 2) segments = std::min(segments, job.shape.count << (8 * job.key_size));
  const index_t tiles = size / kernel.tile_size + segments;
  const auto take = [&]<class T>(T*& list, index_t count) {
    list = reinterpret_cast<T*>((scratch + parts.add(count, sizeof(T))).pointer());
  };
  take(state.counters, 2);
  take(state.segments[0], segments);
  take(state.segments[1], segments);
  take(state.tiles, tiles);
  take(state.tile_counts, tiles);
  take(state.chunks, kernel.resident_blocks + segments);
  take(state.buckets, size / kernel.bucket_capacity * max_buckets_per_capacity +
                          2 * index_t{kernel.resident_blocks});
  state.keys_per_table = std::max<index_t>(size / max_tables + 1, kernel.bucket_capacity);
  take(state.tables, std::min(size / kernel.bucket_capacity + 1, max_tables));
  return parts.bytes();
}

}  // namespace

device_sorter::device_sorter(int device) : device_(device) {
  const int shared_limit = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  const int processors = attribute(cudaDevAttrMultiProcessorCount, device);
  for (const index_t key_size : {1, 2, 4, 8}) {
    for (const bool stable : {false, true}) {
      sort_kernel_info& kernel = kernels_[kernel_slot(key_size, stable)];
      kernel = with_unsigned(key_size,
                             [&]<class Key>(Key) { return describe_sort_kernel<Key>(stable); });
      if (kernel.shared_bytes > shared_limit) continue;
      check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 kernel.shared_bytes),
            "loading a sort kernel");
      int blocks = 0;
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.function, block_threads,
                                                          kernel.shared_bytes),
            "loading a sort kernel");
      kernel.resident_blocks = blocks * processors;
    }
  }
}

const sort_kernel_info& device_sorter::kernel_for(const sort_job& job) const {
  const sort_kernel_info& kernel = kernels_[kernel_slot(job.key_size, job.stable)];
  if (kernel.resident_blocks == 0) {
    throw limit_error(message(
        "sort: a block needs ", kernel.shared_bytes, " bytes, which exceeds local_memory_bytes ",
        attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device_), " on cuda:", device_));
  }
  return kernel;
}

index_t device_sorter::scratch_bytes(const sort_job& job) const {
  sort_state unused;
  return lay_out(job, kernel_for(job), address_of(&unused), unused);
}

void device_sorter::sort(const sort_job& job, std::byte* scratch, cudaStream_t stream) const {
  const sort_kernel_info& kernel = kernel_for(job);
  sort_state state;
  lay_out(job, kernel, address_of(scratch), state);

  const bool partitions = job.shape.length > kernel.bucket_capacity;
  const index_t useful_blocks = partitions ? job.shape.size() / keys_per_block : job.shape.count;
  const dim3 blocks(std::min<index_t>(useful_blocks, kernel.resident_blocks));
  const dim3 threads(block_threads);
  void* arguments[] = {&state};
  check(partitions ? cudaLaunchCooperativeKernel(kernel.function, blocks, threads, arguments,
                                                 kernel.shared_bytes, stream)
                   : cudaLaunchKernel(kernel.function, blocks, threads, arguments,
                                      kernel.shared_bytes, stream),
        "starting a sort");
}

}  // namespace stridewise::detail::cuda
