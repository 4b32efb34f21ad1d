#pragma once

#include "cuda/block/thread.cuh"
#include "cuda/kernel_loader.hpp"

namespace stridewise::detail::cuda {

/// A step is a class whose members are its shared memory.
template <class Step, class Arguments, int Blocks>
__global__ void __launch_bounds__(block_threads, blocks_at_once(Blocks, block_threads))
    step_kernel(const __grid_constant__ Arguments arguments) {
  follow_earlier_kernel();
  in_shared_memory<Step>().run(arguments);
}

/// So many `Blocks` are to share a multiprocessor.
template <class Step, class Arguments, int Blocks = blocks_per_processor>
sized_kernel<Arguments> kernel_of(int size = 0) {
  return {step_kernel<Step, Arguments, Blocks>, sizeof(Step), size};
}

}  // namespace stridewise::detail::cuda
