#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

/// What `record` queues on a stream, captured into a CUDA graph.
class graph {
 public:
  template <class Function>
  graph(cudaStream_t stream, Function record) : stream_(stream) {
    cudaGraph_t captured = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    record();
    EXPECT_EQ(cudaStreamEndCapture(stream, &captured), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&executable_, captured, 0), cudaSuccess);
    cudaGraphDestroy(captured);
  }
  graph(const graph&) = delete;
  graph& operator=(const graph&) = delete;
  ~graph() { cudaGraphExecDestroy(executable_); }

  void replay() const { replay(stream_); }
  void replay(cudaStream_t on) const { EXPECT_EQ(cudaGraphLaunch(executable_, on), cudaSuccess); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};
