#include "core/copy.hpp"
#include "core/threads.hpp"

#include <algorithm>
#include <cstring>

namespace stridewise::detail {
namespace {

/// Copies positions [`begin`, `end`) of one lane. A `Size` of 0 stands for any element size.
template <std::size_t Size>
void copy_run(const copy_job& job, index_t lane, index_t begin, index_t end) {
  const std::size_t size = Size == 0 ? job.element.bytes() : Size;
  const index_t from_stride = job.from.stride;
  const index_t to_stride = job.to.stride;
  const std::byte* from = job.shape.start(job.from, lane);
  std::byte* to = job.shape.start(job.to, lane);

  if (job.indices.present()) {
    const std::byte* indices = job.shape.start(job.indices, lane);
    with_unsigned(job.index_size, [&](auto index) {
      for (index_t i = begin; i < end; ++i) {
        std::memcpy(&index, indices + i * job.indices.stride, sizeof index);
        const index_t offset = i * from_stride + static_cast<index_t>(index) * job.index_stride;
        std::memcpy(to + i * to_stride, from + offset, size);
      }
    });
  } else if (from_stride == job.element.bytes() && to_stride == from_stride) {
    std::memcpy(to + begin * to_stride, from + begin * from_stride, (end - begin) * size);
  } else {
    for (index_t i = begin; i < end; ++i) {
      std::memcpy(to + i * to_stride, from + i * from_stride, size);
    }
  }
}

auto* run_copier(index_t element_size) {
  switch (element_size) {
    case 1: return &copy_run<1>;
    case 2: return &copy_run<2>;
    case 4: return &copy_run<4>;
    case 8: return &copy_run<8>;
    case 16: return &copy_run<16>;
    default: return &copy_run<0>;
  }
}

}  // namespace

void copy_on_host(const copy_job& job) {
  auto* const copy_run = run_copier(job.element.bytes());
  const index_t length = job.shape.length;
  const int threads = threads_for(job.shape.size() * job.element.bytes() / 16);
  parallel_shares(threads, job.shape.size(), [&](index_t begin, index_t end) {
    for (index_t lane = begin / length; lane * length < end; ++lane) {
      const index_t first = lane * length;
      copy_run(job, lane, std::max<index_t>(begin - first, 0), std::min(end - first, length));
    }
  });
}

}  // namespace stridewise::detail
