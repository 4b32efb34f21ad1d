// When MPI is believed to take CUDA's memory.

#include "mpi/reach.hpp"

#include "mpi/ranks.hpp"

#include <array>

namespace {

using sw::detail::mpi::is_cuda_aware;

constexpr const char* open_mpi_4 = "Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4";
constexpr const char* open_mpi_5 = "Open MPI v5.0.0rc9, package: Open MPI, ident: 5.0.0rc9";

TEST(mpi_reach, open_mpi_before_5_is_not_believed) {
  for (const char* library : {open_mpi_4, "Open MPI v2.0.0", "Open MPI v4.1.7rc1, package: 5"}) {
    EXPECT_FALSE(is_cuda_aware({"", library, true})) << library;
  }
}

TEST(mpi_reach, any_other_mpi_is_taken_at_its_word) {
  for (const char* library : {open_mpi_5, "Open MPI v10.0.1", "MPICH Version:\t4.0.2\n", ""}) {
    EXPECT_TRUE(is_cuda_aware({"", library, true})) << library;
    EXPECT_FALSE(is_cuda_aware({"", library, false})) << library;
  }
}

TEST(mpi_reach, the_setting_overrules_mpi) {
  EXPECT_TRUE(is_cuda_aware({"1", open_mpi_4, false}));
  EXPECT_FALSE(is_cuda_aware({"0", open_mpi_5, true}));
  EXPECT_THAT([] { is_cuda_aware({"yes", open_mpi_5, true}); }, refuses("must be 0 or 1"));
}

#ifdef OMPI_MAJOR_VERSION
TEST(mpi_reach, the_open_mpi_in_use_is_recognised) {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> library{};
  int length = 0;
  MPI_Get_library_version(library.data(), &length);
  EXPECT_EQ(is_cuda_aware({"", library.data(), true}), OMPI_MAJOR_VERSION >= 5);
}
#endif

}  // namespace
