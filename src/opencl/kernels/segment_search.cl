// Checks the offsets of segments, and finds the segment at each multiple of a tile's size.

#include "opencl/kernels/offsets.clh"

/// Sets `*failed`, which is 0, if any offset is bad.
GROUP_KERNEL check_offsets(OFFSET_PARAMETERS, long length, OUTPUT(failed)) {
  const segment_offsets offsets = OFFSETS;
  bool found = false;
  FOR_EACH_ITEM(i) {
    const long number = (long)get_group_id(0) * TILE + striped(i);
    if (number <= segments) found |= is_bad(&offsets, number, length);
  }
  if (found) atomic_or(sw_global_as(int, OUTPUT_AT(failed, 0)), 1);
}

INLINE tile_segment tile_segment_at(const segment_offsets* offsets, long position, long length) {
  long low = 0;
  long high = offsets->segments + 1;
  while (low < high) {
    const long middle = low + (high - low) / 2;
    if (offset_at(offsets, middle) <= position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const bool inside = 0 < low && low <= offsets->segments;
  const tile_segment found = {inside ? offset_at(offsets, low - 1) : position,
                              inside ? offset_at(offsets, low) : min(position + 1, length), low};
  return found;
}

/// The last of the `count` tile segments lies at the lane's end. After a bad offset, all positions
/// lie before the first segment.
GROUP_KERNEL find_tile_segments(OFFSET_PARAMETERS, long length, INPUT(failed),
                                OUTPUT(tile_segments), long count, long spacing,
                                __global notes* more, possible_fault possible) {
  __local long firsts[GROUP];
  segment_offsets offsets = OFFSETS;
  const bool failed = READ(int, INPUT_AT(failed, 0), 0) != 0;
  report_offset(&offsets, length, failed && get_group_id(0) == 0, firsts, &more->fault, possible);

  if (failed) offsets.segments = -1;
  const long number = get_global_id(0);
  if (number < count) {
    sw_global_as(tile_segment, OUTPUT_AT(tile_segments, 0))[number] =
        tile_segment_at(&offsets, min(number * spacing, length), length);
  }
}
