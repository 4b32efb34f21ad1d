#pragma once

#include <stridewise/queue.hpp>

#include <memory>

struct CUstream_st;  // A cudaStream_t points to one.

/// Present in a build with the CUDA back end, which defines `STRIDEWISE_HAS_CUDA`.
namespace stridewise::cuda {

/// A queue that runs on the caller's stream, which must last as long as calls are made.
queue wrap(CUstream_st* stream, std::shared_ptr<scratch_allocator> allocator = {});

/// The stream of a CUDA queue. Throws `argument_error` for any other queue.
CUstream_st* native(const queue& q);

}  // namespace stridewise::cuda
