#pragma once

#include <stridewise/queue.hpp>

#include <cstddef>
#include <memory>

namespace stridewise::detail::cpu {

/// Aligned to 256 bytes; null if there is not enough memory.
std::shared_ptr<void> allocate_block(std::size_t bytes);

/// Keeps the largest block asked for, since fresh pages cost as much as a pass over them, but only
/// while all pools together keep no more than `tuning::most_kept_bytes`. One block is enough,
/// because a call on the CPU borrows one and has finished when it returns.
class scratch_pool final : public scratch_allocator {
 public:
  scratch_pool() = default;
  scratch_pool(const scratch_pool&) = delete;
  scratch_pool& operator=(const scratch_pool&) = delete;
  ~scratch_pool() override;

  void* allocate(std::size_t bytes) override;
  void deallocate(void* memory, std::size_t bytes) noexcept override;

 private:
  void release();

  std::shared_ptr<void> block_;
  /// The block's size, if it is counted among those that are kept; else 0.
  std::size_t kept_ = 0;
};

}  // namespace stridewise::detail::cpu
