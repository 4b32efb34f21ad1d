#include "core/jobs/convert.hpp"
#include "cuda/map.cuh"

namespace stridewise::detail::cuda {

template <>
loaded<convert_job> load<convert_job>(int /*device*/) {
  return std::make_unique<map_runner<convert_step>>();
}

}  // namespace stridewise::detail::cuda
