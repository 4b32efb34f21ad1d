#include "core/jobs/select.hpp"
#include "cpu/jobs.hpp"

namespace stridewise::detail::cpu {
template <>
index_t scratch_bytes(const select_job&) { throw limit_error("unwritten"); }
template <>
void run(const select_job&, address) {}
}
