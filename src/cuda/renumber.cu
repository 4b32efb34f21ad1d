#include "core/jobs/renumber.hpp"
#include "cuda/map.cuh"

namespace stridewise::detail::cuda {

template <>
loaded<renumber_job> load<renumber_job>(int /*device*/) {
  return std::make_unique<map_runner<renumber_step>>();
}

}  // namespace stridewise::detail::cuda
