#include "core/jobs/select.hpp"
#include "opencl/jobs.hpp"

namespace stridewise::detail::opencl {
template <>
index_t scratch_bytes(stream&, const select_job&) { throw limit_error("unwritten"); }
template <>
void run(stream&, const select_job&, address) {}
}
