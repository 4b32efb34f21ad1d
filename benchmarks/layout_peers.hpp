#pragma once

#include "keys.hpp"

#include <functional>
#include <string>

namespace benchmarks {

/// Queues "plain copy", "CUB sum", "CUB max" or "CUB scan" on dense views of one type, with scratch
/// allocated beforehand and a 32-bit count.
std::function<void()> prepare_peer(sw::queue& q, const std::string& call, const sw::any_view& from,
                                   const sw::any_view& to);

/// "CUB segmented sort" or "CUB segmented radix sort" of dense keys with 32-bit offsets.
std::function<void()> prepare_sort_peer(sw::queue& q, const std::string& call,
                                        const sw::any_view& from, const sw::any_view& offsets,
                                        const sw::any_view& to);

/// A call of CUB's, from its scratch and the size of that. The result has the scratch in hand.
using cub_entry = std::function<cudaError_t(void*, std::size_t&)>;
std::function<void()> with_scratch(sw::queue& q, const cub_entry& run);

}  // namespace benchmarks
