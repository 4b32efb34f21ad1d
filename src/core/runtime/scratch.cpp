#include "core/runtime/scratch.hpp"

#include "core/host/heap.hpp"

#include <stridewise/detail/require.hpp>

#include <cstdlib>
#include <new>

namespace stridewise::detail {
namespace {

allocation checked(const char* call, std::shared_ptr<void> owner, index_t bytes, memory_kind kind,
                   const std::string& place) {
  if (!owner) throw out_of_memory(message(call, ": cannot allocate ", bytes, " bytes on ", place));
  const address start = address_of(owner.get(), kind);
  return {std::move(owner), start};
}

allocation allocate_lasting(const char* call, backend& device, index_t bytes) {
  if (bytes == 0) return {{}, address_of(nullptr, device.memory())};
  return guarding_heap(call, [&] {
    return checked(call, device.allocate(bytes), bytes, device.memory(), device.device().id());
  });
}

}  // namespace

allocation borrow_scratch(const char* call, backend& device, index_t bytes) {
  if (bytes == 0) return {};
  const std::shared_ptr<scratch_allocator>& callers = device.callers_allocator();
  scratch_allocator& source = callers ? *callers : device.pool();
  const auto size = static_cast<std::size_t>(bytes);
  std::shared_ptr<void> owner;
  try {
    if (void* memory = source.allocate(size)) {
      // Holding `callers` keeps it alive for as long as its memory is out.
      owner.reset(memory, [callers, &source, size](void* p) { source.deallocate(p, size); });
    }
  } catch (const std::bad_alloc&) {
    owner = nullptr;
  }
  allocation block = checked(call, std::move(owner), bytes, device.memory(), device.device().id());
  require(block.start.bits() % 16 == 0, call,
          ": the scratch allocator returned memory that is not aligned to 16 bytes");
  if (callers) device.check_scratch(call, block.start, bytes);
  return block;
}

allocation keep_scratch(const char* call, backend& device, index_t bytes) {
  return device.callers_allocator() ? borrow_scratch(call, device, bytes)
                                    : allocate_lasting(call, device, bytes);
}

allocation allocate_on_host(const char* call, index_t bytes) {
  return guarding_heap(call, [&] {
    std::shared_ptr<void> owner{std::malloc(static_cast<std::size_t>(bytes)), std::free};
    return checked(call, std::move(owner), bytes, memory_kind::host, "the host");
  });
}

allocation allocate(queue& q, index_t bytes) {
  return allocate_lasting("array", *backend_of(q), bytes);
}

}  // namespace stridewise::detail
