#pragma once

#include "core/jobs/partials.hpp"

// The loops of a scan, each over one piece of a lane.

namespace stridewise::detail::cpu {

/// Writes each piece's last running value, as `scan_pieces` will find it.
void total_pieces(const reduce_pass& job);

/// `starts` is absent if the lanes are one piece long. Otherwise its `from` has the totals of the
/// pieces, and its `to` the result before each.
void scan_pieces(const scan_job& job, const arithmetic_job& starts = {});

}  // namespace stridewise::detail::cpu
