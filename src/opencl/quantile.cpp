#include "core/jobs/quantile.hpp"
#include "opencl/jobs.hpp"

namespace stridewise::detail::opencl {
template <>
index_t scratch_bytes(stream&, const quantile_job&) { throw limit_error("unwritten"); }
template <>
void run(stream&, const quantile_job&, address) {}
}
