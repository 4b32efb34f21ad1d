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
  const auto from = job.shape.walk<const std::byte>(job.from, lane);
  const auto to = job.shape.walk<std::byte>(job.to, lane);

  if (job.indices.present()) {
    with_unsigned(job.index_size, [&]<class Index>(Index) {
      const auto indices = job.shape.walk<const Index>(job.indices, lane);
      const bytes index_stride{job.index_stride};
      for (index_t i = begin; i < end; ++i) {
        const strided_ptr choices{&from[i], index_stride};
        std::memcpy(&to[i], &choices[static_cast<index_t>(indices[i])], size);
      }
    });
  } else if (from.byte_stride() == job.element.bytes() && to.byte_stride() == job.element.bytes()) {
    std::memcpy(&to[begin], &from[begin], (end - begin) * size);
  } else {
    for (index_t i = begin; i < end; ++i) std::memcpy(&to[i], &from[i], size);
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
