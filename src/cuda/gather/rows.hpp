#pragma once

#include "core/jobs/gather.hpp"
#include "cuda/runner.hpp"

namespace stridewise::detail::cuda {

/// Elements of so many words are rows, which have a gather of their own.
inline constexpr int fewest_words_in_row = 32;

loaded<gather_job> load_row_gather();

}  // namespace stridewise::detail::cuda
