#include "mpi/reach.hpp"

#include <stridewise/detail/require.hpp>

#include <mpi.h>

#include <array>
#include <charconv>
#include <cstdlib>

/// An extension of Open MPI and MPICH. It is null in an MPI that lacks it.
extern "C" [[gnu::weak]] int MPIX_Query_cuda_support();  // NOLINT(readability-identifier-naming)

namespace stridewise::detail::mpi {
namespace {

/// Open MPI before 5 says how it was built, even if no transport that takes CUDA's memory is in
/// use.
bool answers_with_build_flag(std::string_view library) {
  constexpr std::string_view open_mpi = "Open MPI v";
  if (!library.starts_with(open_mpi)) return false;
  int major = 0;
  std::from_chars(library.data() + open_mpi.size(), library.data() + library.size(), major);
  return major < 5;
}

}  // namespace

bool is_cuda_aware(const cuda_claims& claims) {
  if (claims.setting.empty()) return claims.answer && !answers_with_build_flag(claims.library);
  require(claims.setting == "0" || claims.setting == "1", "STRIDEWISE_MPI_CUDA_AWARE is '",
          claims.setting, "' but must be 0 or 1");
  return claims.setting == "1";
}

bool mpi_knows(const backend& device) {
  if (device.memory() != memory_kind::cuda) return false;
  const char* setting = std::getenv("STRIDEWISE_MPI_CUDA_AWARE");
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> library{};
  int length = 0;
  MPI_Get_library_version(library.data(), &length);
  return is_cuda_aware(
      {.setting = setting == nullptr ? "" : setting,
       .library = library.data(),
       .answer = MPIX_Query_cuda_support != nullptr && MPIX_Query_cuda_support() == 1});
}

bool mpi_reaches(const backend& device, const any_view& view) {
  if (device.memory() == memory_kind::host) return true;
  // Within a node MPI maps the sender's memory into the receiver, and may end the job if it cannot.
  return mpi_knows(device) && device.can_share(layout_of(view).origin);
}

}  // namespace stridewise::detail::mpi
