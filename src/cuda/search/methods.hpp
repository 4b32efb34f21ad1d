#pragma once

#include "core/jobs/search.hpp"
#include "cuda/kernel_loader.hpp"
#include "cuda/runner.hpp"

namespace stridewise::detail::cuda {

/// For any job.
loaded<search_job> load_binary_search(const kernel_loader& loader);
/// For one table of keys that have one part.
loaded<search_job> load_tree_search(const kernel_loader& loader);

}  // namespace stridewise::detail::cuda
