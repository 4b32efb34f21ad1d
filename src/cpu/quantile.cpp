#include "core/jobs/quantile.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {
template <>
index_t scratch_bytes(const quantile_job&) { throw limit_error("unwritten"); }
template <>
void run(const quantile_job&, address) {}
}
