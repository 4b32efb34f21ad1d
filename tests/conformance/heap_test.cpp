// It replaces `operator new`, so it is a program of its own.

#include "support/on_device.hpp"

#include <array>
#include <cstdlib>
#include <new>

namespace {

thread_local int allocations = 0;

// An OpenCL driver takes host memory as it likes.
SUITE_ON_CPU_AND_CUDA(heap);

TEST_P(heap, a_sorter_takes_no_host_memory_to_stage_and_gather) {
  using record = std::array<float, 3>;
  auto records = upload(std::vector<record>(50000));
  const sw::view keys{records.data()->data(), {50000}, sw::byte_strides{sizeof(record)}};
  const int at_first = allocations;
  sw::radix_sorter<float, record> sorter{q(), records.size()};
  ASSERT_GT(allocations, at_first) << "allocations are not counted";

  const int before = allocations;
  sorter.sort(keys.reversed(0), records.view().reversed(0));
  EXPECT_EQ(allocations, before);
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes == 0 ? 1 : bytes)) return memory;
  throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}
