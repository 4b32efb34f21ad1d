#pragma once

#include "commands.hpp"

#include <string>
#include <variant>

// Each reads the arguments of one program, and throws `usage_error` if they make no sense.

namespace stridewise::cli {

/// The arguments ask only for help or the version, or for nothing.
struct answer {
  std::string text;
  int status = 0;
};

using command = std::variant<answer, devices_request, sort_request, unique_request, top_k_request,
                             quantile_request, bench_request>;

command parse_command(int argc, char** argv);
std::variant<answer, mpi_sort_request> parse_mpi_command(int argc, char** argv);

}  // namespace stridewise::cli
