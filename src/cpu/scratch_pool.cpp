#include "cpu/scratch_pool.hpp"

#include "cpu/tuning.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <utility>

namespace stridewise::detail::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{1} << 21;

std::atomic<std::size_t> kept_by_all = 0;

}  // namespace

std::shared_ptr<void> allocate_block(std::size_t bytes) {
  if (bytes < huge_page) {
    void* memory = nullptr;
    if (posix_memalign(&memory, 256, bytes) != 0) return nullptr;
    return {memory, std::free};
  }
  // `free` would keep tens of megabytes for each thread that had used them.
  const std::size_t mapped = bytes + huge_page;
  void* const start =
      mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  void* memory = start;
  std::size_t room = mapped;
  std::align(huge_page, bytes, memory, room);
  // A partition writes to hundreds of pages at once, more small ones than the TLB holds.
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {memory, [=](void* /*memory*/) { munmap(start, mapped); }};
}

scratch_pool::~scratch_pool() { release(); }

void* scratch_pool::allocate(std::size_t bytes) {
  if (bytes > kept_) {
    release();
    block_ = allocate_block(bytes);
  }
  return block_.get();
}

void scratch_pool::deallocate(void* /*memory*/, std::size_t bytes) noexcept {
  if (kept_ > 0) return;
  kept_ = bytes;
  if (kept_by_all.fetch_add(bytes) + bytes > tuning::most_kept_bytes) release();
}

void scratch_pool::release() {
  kept_by_all -= std::exchange(kept_, 0);
  block_ = nullptr;
}

}  // namespace stridewise::detail::cpu
