#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/argsort_by.hpp>
#include <stridewise/sort.hpp>

#include <span>

// How core composes the sorts from a back end's jobs. The arguments have been checked, and each
// axis counts from 0.

namespace stridewise::detail {

segment_offsets describe_offsets(const any_const_view& offsets);

/// Whether real keys that tie keep their input order. If not, they follow their codes.
bool is_stable(const sort_call& call);

/// Any sort. Complex keys and large values go through indices.
void sort_steps(pipeline work, sort_call call);

/// The same, but keys that tie keep their input order even if they are alone.
void stable_sort_steps(const pipeline& work, sort_call call);

/// One sort job, on keys that are real and not empty, and values of at most `max_payload` bytes. It
/// stages the views that the back end does not take. Within the back end's `longest_cut_lane`, the
/// outputs may be shorter than the lanes.
void sort_lanes(pipeline work, const sort_call& call);

/// The keys are not empty.
void argsort_by_steps(pipeline work, std::span<const sort_key> keys, const any_view& indices,
                      const argsort_by_options& options);

/// For empty keys: only looks for bad offsets.
void check_offsets_of_nothing(const pipeline& work, const std::optional<any_const_view>& segments);

}  // namespace stridewise::detail
