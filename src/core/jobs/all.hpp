#pragma once

#include "core/jobs/check_indices.hpp"
#include "core/jobs/compact.hpp"
#include "core/jobs/convert.hpp"
#include "core/jobs/copy.hpp"
#include "core/jobs/fill.hpp"
#include "core/jobs/gather.hpp"
#include "core/jobs/histogram.hpp"
#include "core/jobs/pack_keys.hpp"
#include "core/jobs/quantile.hpp"
#include "core/jobs/reduce.hpp"
#include "core/jobs/scan.hpp"
#include "core/jobs/scatter.hpp"
#include "core/jobs/search.hpp"
#include "core/jobs/segmented.hpp"
#include "core/jobs/select.hpp"
#include "core/jobs/sort.hpp"
#include "core/jobs/unify_nans.hpp"

#include <variant>

// What a back end can be asked to do. A job is never empty, its memory is within the device's
// reach, and its outputs overlap nothing, except where its comment says so. A job in which the
// device may find a fault has a member `call`, which names the call in the report.
//
// No kernel's file includes this one, so a new job recompiles no other kernel.

namespace stridewise::detail {

template <template <class...> class List>
using all_jobs = List<accumulate_job, check_indices_job, compact_job, convert_job, copy_job,
                      fill_job, gather_job, histogram_job, pack_job, quantile_job, reduce_job,
                      scan_job, scatter_job, search_job, segmented_reduce_job, segmented_scan_job,
                      select_job, sort_job, unify_nans_job>;

template <class... Jobs>
using pointer_to_one_of = std::variant<const Jobs*...>;
using any_job = all_jobs<pointer_to_one_of>;

/// Other jobs are given none, and a back end is not asked how much they need.
template <class Job>
concept takes_scratch = Job::takes_scratch;

}  // namespace stridewise::detail
