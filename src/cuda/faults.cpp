#include "cuda/faults.hpp"

#include "cuda/runtime.hpp"

#include <array>
#include <map>
#include <mutex>
#include <thread>
#include <tuple>

namespace stridewise::detail::cuda {
namespace {

/// Whole pages, since memory is pinned by the page. Pinning can wait for the device, so one block
/// serves more streams than most programs have.
struct alignas(1 << 16) record_block {
  std::array<fault, (1 << 16) / sizeof(fault)> records;
};

struct place {
  record_block* block = nullptr;
  std::size_t index = 0;
};

}  // namespace

fault_record fault_record_of(int device, cudaStream_t stream) {
  static std::mutex mutex;
  static std::map<std::tuple<int, cudaStream_t, std::thread::id>, place> places;
  static place next;

  const std::lock_guard lock{mutex};
  const auto thread =
      stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id{};
  place& own = places[{device, stream, thread}];
  if (own.block == nullptr) {
    if (next.block == nullptr || next.index == next.block->records.size())
      next = {new record_block};
    own = {next.block, next.index++};
  }
  // Resetting a device unpins the block again.
  fault* const record = &own.block->records[own.index];
  if (attributes_of(record).type != cudaMemoryTypeHost) {
    check(cudaHostRegister(own.block, sizeof(record_block),
                           cudaHostRegisterPortable | cudaHostRegisterMapped),
          "pinning host memory");
  }
  return {record, static_cast<fault*>(attributes_of(record).devicePointer)};
}

}  // namespace stridewise::detail::cuda
