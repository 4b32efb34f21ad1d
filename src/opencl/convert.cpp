#include "core/jobs/convert.hpp"
#include "opencl/map.hpp"

namespace stridewise::detail::opencl {
namespace {

cl_int format_of(dtype type) {
  switch (type) {
    case dtype::boolean: return truth_format;
    case dtype::float16: return float16_format;
    case dtype::bfloat16: return bfloat16_format;
    case dtype::float32: return float32_format;
    default: return integer_format;
  }
}

}  // namespace

template <>
void run(stream& on, const convert_job& job, address /*scratch*/) {
  const auto [from, to, to_size] = job.step;
  map(on, {"convert.cl", "convert", {}, direct_items}, job, format_of(from),
      integer_type{static_cast<int>(size_of(from)), kind_of(from) == number_kind::signed_},
      static_cast<cl_int>(to_size), cl_int{kind_of(to) == number_kind::real});
}

}  // namespace stridewise::detail::opencl
