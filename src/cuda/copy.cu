#include "cuda/copy.hpp"

#include "cuda/runtime.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {
namespace {

constexpr int threads = 256;

/// Neighbouring threads take neighbouring words of the target.
template <class Word>
__device__ void copy_words(const copy_job& job) {
  const index_t total = job.shape.size() * job.element.count;
  const index_t step = index_t{gridDim.x} * threads;
  for (index_t i = index_t{blockIdx.x} * threads + threadIdx.x; i < total; i += step) {
    const index_t element = job.element.count == 1 ? i : i / job.element.count;
    const index_t word = i - element * job.element.count;
    const index_t lane = job.shape.count == 1 ? 0 : element / job.shape.length;
    const index_t position = element - lane * job.shape.length;

    const Word* from = &job.shape.walk<const Word>(job.from, lane, word)[position];
    if (job.indices.present()) {
      from = with_unsigned(job.index_size, [&]<class Index>(Index) {
        const Index index = job.shape.walk<const Index>(job.indices, lane)[position];
        return &strided_ptr{from, bytes{job.index_stride}}[static_cast<index_t>(index)];
      });
    }
    job.shape.walk<Word>(job.to, lane, word)[position] = *from;
  }
}

__global__ void __launch_bounds__(threads) copy_kernel(const __grid_constant__ copy_job job) {
  if (job.element.size == sizeof(uint4)) return copy_words<uint4>(job);
  with_unsigned(job.element.size, [&]<class Word>(Word) { copy_words<Word>(job); });
}

bool is_on_device(const operand& part) {
  return attributes_of(part.origin.pointer()).type == cudaMemoryTypeDevice;
}

}  // namespace

void load_copy_kernel() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, copy_kernel), "loading the copy kernel");
}

void copy(const copy_job& job, cudaStream_t stream) {
  const index_t size = job.element.bytes();
  // From host to host, CUDA's own copy would wait for the stream.
  if (!job.indices.present() && job.shape.is_dense(job.from, size) &&
      job.shape.is_dense(job.to, size) && (is_on_device(job.from) || is_on_device(job.to))) {
    check(cudaMemcpyAsync(job.to.origin.pointer(), job.from.origin.pointer(),
                          job.shape.size() * size, cudaMemcpyDefault, stream),
          "copying");
    return;
  }
  const index_t words = job.shape.size() * job.element.count;
  const auto blocks = static_cast<unsigned>(std::min<index_t>((words - 1) / threads + 1, 65535));
  void* arguments[] = {const_cast<copy_job*>(&job)};
  check(cudaLaunchKernel(copy_kernel, blocks, threads, arguments, 0, stream), "starting a copy");
}

}  // namespace stridewise::detail::cuda
