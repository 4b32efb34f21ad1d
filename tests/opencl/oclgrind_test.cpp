// Shows that a run under Oclgrind checks what it is meant to.

#include "support/on_device.hpp"

#include <cstdlib>
#include <string>

namespace {

// Without this, a simulator that cannot be loaded would only make every test skip.
TEST(oclgrind, is_the_device_and_has_the_limits_asked_for) {
  const sw::device device{"opencl:0"};
  EXPECT_THAT(device.name(), testing::StartsWith("Oclgrind"));
  EXPECT_STREQ(std::to_string(device.limits().max_group_size).c_str(),
               std::getenv("OCLGRIND_MAX_WGSIZE"));
  EXPECT_STREQ(std::to_string(device.limits().local_memory_bytes).c_str(),
               std::getenv("OCLGRIND_LOCAL_MEM_SIZE"));
}

TEST(planted_race, has_a_winner) {
  sw::queue q{sw::device{"opencl:0"}};
  const sw::opencl::program program{
      q, "kernel void race(global int* to) { *to = 1 + get_global_id(0); }"};
  sw::array<int> place{q, 1};
  sw::opencl::launch(q, program.kernel("race"), sw::nd_range{{2}}, place);
  std::vector<int> winner(1);
  sw::copy(q, place, winner);
  EXPECT_THAT(winner.front(), testing::AnyOf(1, 2));
}

}  // namespace
