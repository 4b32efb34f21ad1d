#pragma once

#include "command_line.hpp"

#include <functional>
#include <ostream>

namespace stridewise::cli {

/// Returns the exit status of `work`, or if that throws, prints one line to `errors` and returns
/// the status of the failure.
int run_program(const std::string& name, std::ostream& errors, const std::function<int()>& work);

/// Prints it, and returns its status.
int print(const answer& reply);

}  // namespace stridewise::cli
