// The pointers are ordinary iterators, so Thrust, CUB and the standard library take them. In turn,
// every call takes a `thrust::device_vector`.

#include <stridewise/stridewise.hpp>

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <cub/device/device_reduce.cuh>

#include <algorithm>
#include <iostream>
#include <vector>

namespace sw = stridewise;

static bool counts_votes(sw::queue& q, const thrust::device_vector<int>& votes) {
  thrust::device_vector<int> tally(4);
  cudaStreamSynchronize(nullptr);  // Thrust fills its vectors on the default stream.
  sw::bincount(q, votes, tally);
  sw::sort(q, sw::view{tally}.slice(0, 1, 4));
  std::vector<int> host(4);
  sw::copy(q, tally, host);
  q.wait();
  return host == std::vector{1, 0, 2, 3};
}

int main() try {
  sw::queue q{sw::device{"cuda:0"}};
  if (!counts_votes(q, std::vector{1, 3, 1, 0, 3, 1})) return 1;

  cudaStream_t stream = sw::cuda::native(q);
  std::vector<int> host{6, 5, 4, 3, 2, 1};
  sw::array<int, 2> matrix{q, {3, 2}, sw::pitched};
  sw::copy(q, sw::view{host.data(), {3, 2}}, matrix);

  // Thrust sorts all the cells, and skips the padding.
  const sw::pitched_ptr cells{matrix.data(), 2, sw::bytes{matrix.byte_stride(0)}};
  thrust::sort(thrust::cuda::par.on(stream), cells, cells + 6);

  // CUB adds up a column, with streaming loads, into the first cell.
  const auto column = sw::with_hint<sw::load_hint::streaming>(matrix.view().column(1).begin());
  std::size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, column, cells, 3, stream);
  sw::array<std::byte> scratch{q, bytes};
  cub::DeviceReduce::Sum(scratch.data(), bytes, column, cells, 3, stream);

  // The standard library sorts every other number, on the host.
  sw::copy(q, matrix, sw::view{host.data(), {3, 2}});
  const sw::strided_ptr evens{host.data(), 2};
  std::ranges::sort(evens, evens + 3);
  return host == std::vector{3, 2, 5, 4, 12, 6} ? 0 : 1;
} catch (const sw::error& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
