#include "cuda/memory.hpp"

#include "cuda/driver.hpp"
#include "cuda/runtime.hpp"

#include <atomic>
#include <cstdint>
#include <limits>
#include <utility>

namespace stridewise::detail::cuda {
namespace {

/// Scratch in stream order, from one of CUDA's memory pools.
class stream_pool final : public scratch_pool {
 public:
  stream_pool(int device, cudaStream_t stream) : device_(device), stream_(stream) {}
  stream_pool(const stream_pool&) = delete;
  stream_pool& operator=(const stream_pool&) = delete;

  ~stream_pool() override {
    if (pool_ == nullptr) return;
    const device_scope scope{device_};
    const outside_capture relaxed;
    cudaMemPoolDestroy(pool_);
  }

  void* allocate(std::size_t bytes) override {
    const device_scope scope{device_, stream_};
    if (pool_ == nullptr) create();
    void* memory = nullptr;
    return allocated(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream_)) ? memory : nullptr;
  }

  void deallocate(void* memory, std::size_t /*bytes*/) noexcept override {
    const device_scope scope{device_, stream_};
    cudaFreeAsync(memory, stream_);
  }

  void trim() override {
    if (pool_ != nullptr) check(cudaMemPoolTrimTo(pool_, 0), "releasing scratch memory");
  }

 private:
  void create() {
    const outside_capture relaxed;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device_};
    check_setup(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
    std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
          "creating a memory pool");
  }

  int device_;
  cudaStream_t stream_;
  cudaMemPool_t pool_ = nullptr;
};

/// A block that a graph owns. CUDA says when the graph is gone, but allows no call from there, so
/// the block waits in a list.
class graph_block {
 public:
  static void give(std::shared_ptr<void> memory, cudaStream_t captured) {
    constexpr const char* doing = "giving scratch memory to a graph";
    auto block = std::make_unique<graph_block>();
    block->memory_ = std::move(memory);
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(captured, &status, nullptr, &graph), doing);
    cudaUserObject_t object = nullptr;
    check_setup(
        cudaUserObjectCreate(&object, block.get(), abandon, 1, cudaUserObjectNoDestructorSync),
        doing);
    static_cast<void>(block.release());  // NOLINT(bugprone-unused-return-value): `object` has it.
    const cudaError_t retained = cudaGraphRetainUserObject(graph, object);
    cudaUserObjectRelease(object);
    check_setup(retained, doing);
  }

  static void free_abandoned() {
    for (graph_block* block = abandoned.exchange(nullptr); block != nullptr;) {
      delete std::exchange(block, block->next_);
    }
  }

 private:
  static void abandon(void* object) {
    auto* const block = static_cast<graph_block*>(object);
    while (!abandoned.compare_exchange_weak(block->next_, block)) continue;
  }

  static inline std::atomic<graph_block*> abandoned = nullptr;

  std::shared_ptr<void> memory_;
  graph_block* next_ = nullptr;
};

/// For a device without memory pools, as some virtual GPUs are. It keeps the largest block asked
/// for. One is enough, because a call borrows one, and the next call's work runs after its own.
class block_pool final : public scratch_pool {
 public:
  block_pool(int device, cudaStream_t stream) : device_(device), stream_(stream) {}
  block_pool(const block_pool&) = delete;
  block_pool& operator=(const block_pool&) = delete;
  ~block_pool() override { graph_block::free_abandoned(); }

  void* allocate(std::size_t bytes) override {
    const device_scope scope{device_, stream_};
    if (is_capturing(stream_)) {
      const std::shared_ptr<void> memory = allocate_block(device_, bytes);
      if (memory) graph_block::give(memory, stream_);
      return memory.get();
    }
    graph_block::free_abandoned();
    // A default stream is another one in another context or thread.
    if (const stream_id user = id_of(stream_); bytes > capacity_ || user != user_) {
      trim();
      block_ = allocate_block(device_, bytes);
      capacity_ = block_ ? bytes : 0;
      user_ = user;
    }
    return block_.get();
  }

  void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override {}

  void trim() override {
    block_ = nullptr;
    capacity_ = 0;
  }

 private:
  int device_;
  cudaStream_t stream_;
  std::shared_ptr<void> block_;
  std::size_t capacity_ = 0;
  stream_id user_ = 0;
};

}  // namespace

std::shared_ptr<void> allocate_block(int device, std::size_t bytes) {
  const outside_capture relaxed;
  void* memory = nullptr;
  if (!allocated(cudaMalloc(&memory, bytes))) return nullptr;
  return {memory, [device, id = id_of_allocation(memory)](void* owned) {
            const device_scope scope{device};
            const outside_capture relaxed;
            // If its context has gone, the address may be another's by now. cudaFree waits for work
            // on every stream, which is what makes early destruction safe.
            if (id_of_allocation(owned) == id) cudaFree(owned);
          }};
}

std::unique_ptr<scratch_pool> make_scratch_pool(int device, cudaStream_t stream) {
  if (attribute(cudaDevAttrMemoryPoolsSupported, device) == 0) {
    return std::make_unique<block_pool>(device, stream);
  }
  return std::make_unique<stream_pool>(device, stream);
}

}  // namespace stridewise::detail::cuda
