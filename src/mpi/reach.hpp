#pragma once

#include "core/runtime/backend.hpp"

#include <stridewise/any_view.hpp>

#include <string_view>

namespace stridewise::detail::mpi {

/// What is said of whether MPI takes CUDA's memory.
struct cuda_claims {
  /// STRIDEWISE_MPI_CUDA_AWARE, or empty.
  std::string_view setting;
  /// From `MPI_Get_library_version`.
  std::string_view library;
  /// From `MPIX_Query_cuda_support`.
  bool answer = false;
};

/// Throws `argument_error` for a setting other than 0 or 1.
bool is_cuda_aware(const cuda_claims& claims);

/// Whether the device is CUDA's and MPI takes such memory.
bool mpi_knows(const backend& device);

/// Whether MPI can send from and receive into a view on the device.
bool mpi_reaches(const backend& device, const any_view& view);

}  // namespace stridewise::detail::mpi
