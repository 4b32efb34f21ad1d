#include "mpi/ranks.hpp"

#include <cstdlib>
#include <new>

thread_local int allocations_left = -1;

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  const bool fails = allocations_left == 0;
  if (allocations_left >= 0) --allocations_left;
  if (fails) throw std::bad_alloc{};
  if (void* memory = std::malloc(bytes == 0 ? 1 : bytes)) return memory;
  throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace {

void expect_refusal_outside_mpi() {
  sw::queue q{sw::device{"cpu"}};
  std::vector keys{2, 1};
  EXPECT_THAT([&] { sw::mpi::sort(MPI_COMM_WORLD, q, keys); },
              refuses("between MPI_Init and MPI_Finalize"));
}

class with_mpi : public testing::Environment {
  void SetUp() override {
    expect_refusal_outside_mpi();
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }

  void TearDown() override {
    MPI_Finalize();
    expect_refusal_outside_mpi();
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new with_mpi);
  return RUN_ALL_TESTS();
}
