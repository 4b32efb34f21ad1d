#include "cuda/graph.hpp"

#include "support/sample_calls.hpp"

#include <stridewise/cuda.hpp>

namespace {

SUITE_ON_CUDA(cuda_graph);

TEST_P(cuda_graph, every_call_that_does_not_wait_replays_on_new_data) {
  const sample_calls calls{q().device()};
  for (const sample_calls::call& each : calls.all()) {
    if (each.waits) continue;
    EXPECT_TRUE(calls.is_right(q(), each, [&](address at) {
      const sw::any_view whole = view_at(at, sw::dtype::uint8, {calls.input().size()});
      // Zeros are valid indices and offsets, and give other counts than the real input.
      sw::fill(q(), whole, 0);
      const graph captured(sw::cuda::native(q()), [&] { each.run(q(), at); });
      captured.replay();
      sw::copy(q(), calls.input(), whole);
      captured.replay();
      q().wait();
    }));
  }
}

}  // namespace
