#pragma once

#include "keys.hpp"

#include <functional>
#include <string>

namespace benchmarks {

/// Queues "plain copy", "CUB sum", "CUB max" or "CUB scan" on dense views of one type, with scratch
/// allocated beforehand and a 32-bit count.
std::function<void()> prepare_peer(sw::queue& q, const std::string& call, const sw::any_view& from,
                                   const sw::any_view& to);

}  // namespace benchmarks
