#include "core/jobs/pack_keys.hpp"
#include "cuda/map.cuh"

namespace stridewise::detail::cuda {

template <>
loaded<pack_job> load<pack_job>(int /*device*/) {
  return std::make_unique<map_runner<pack_step>>();
}

}  // namespace stridewise::detail::cuda
