#include "core/jobs/unify_nans.hpp"
#include "cuda/map.cuh"

namespace stridewise::detail::cuda {

template <>
loaded<unify_nans_job> load<unify_nans_job>(int /*device*/) {
  return std::make_unique<map_runner<unify_nans_step>>();
}

}  // namespace stridewise::detail::cuda
