#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace stridewise::detail::cuda {

/// For a default stream, that is the current device.
int device_of(cudaStream_t stream);

/// Its handle, which a later context may have too.
void* current_context();

/// No other context ever has it.
using context_id = unsigned long long;
context_id id_of_current_context();

/// The multiprocessors that the current context may use, which for a green one are only some.
int processors_in_context(int device);

/// Calls `work`, unless the device cannot be started, and does not keep the device started.
void briefly_in_primary_context(int device, const std::function<void()>& work);

/// No other allocation ever has it. 0 if `memory` is in none.
unsigned long long id_of_allocation(const void* memory);

/// Whether another process can map this memory with `cudaIpcGetMemHandle`, as it can what
/// `cudaMalloc` gave but not what a stream's pool did.
bool is_shareable(const void* memory);

}  // namespace stridewise::detail::cuda
