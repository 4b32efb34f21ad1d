// The second pass of a compaction, for elements of the type WORD.

#include "opencl/kernels/compact/marks.clh"
#include "opencl/kernels/integers.clh"

/// `earlier` counts the picked keys before each of the first pass's tiles of 2^`tile_bits` keys.
GROUP_KERNEL write_picked(INPUT(marks), INPUT(earlier), int tile_bits, long length, int starts_runs,
                          INPUT(from), long from_stride, OUTPUT(to), lane_shape to_lane,
                          OUTPUT(positions), lane_shape position_lane, OUTPUT(ranks),
                          lane_shape rank_lane, OUTPUT(count)) {
  const long start = (long)get_group_id(0) * TILE;
  const uint size = min(length - start, (long)TILE);
  __global const uint* marks = sw_const_global_as(uint, INPUT_AT(marks, 0));
  __global const long* earlier = sw_const_global_as(long, INPUT_AT(earlier, 0));
  const sw_global_cursor positions = OUTPUT_AT(positions, 0);

  long ranks[ITEMS];
  bool picked[ITEMS];
  FOR_EACH_ITEM(i) {
    const ulong key = start + source_for(i, size);
    const uint word = marks[key / marked_keys];
    ranks[i] = earlier[key >> tile_bits] + picked_through(word, key) - 1;
    picked[i] = is_picked(word, key) && striped(i) < size;
  }

  WORD words[ITEMS] = {0};
  FOR_EACH_ITEM(i) {
    if (picked[i] && ranks[i] < to_lane.length) {
      words[i] = READ(WORD, INPUT_AT(from, start * from_stride), striped(i) * from_stride);
    }
  }
  FOR_EACH_ITEM(i) {
    if (picked[i] && ranks[i] < to_lane.length) {
      WRITE(WORD, OUTPUT_AT(to, 0), ranks[i] * to_lane.stride) = words[i];
    }
  }

  if (position_lane.length > 0) {
    FOR_EACH_ITEM(i) {
      if (picked[i] && ranks[i] < position_lane.length) {
        put(positions, &position_lane, ranks[i], start + striped(i));
      }
    }
  }
  if (start < rank_lane.length) {
    const uint room = min(rank_lane.length - start, (long)size);
    FOR_EACH_ITEM(i) {
      if (striped(i) < room) put(OUTPUT_AT(ranks, 0), &rank_lane, start + striped(i), ranks[i]);
    }
  }

  // The last item of the last work-item is the lane's last key, or repeats it.
  if (start + size == length && work_item() == GROUP - 1) {
    const long count = ranks[ITEMS - 1] + 1;
    WRITE(long, OUTPUT_AT(count, 0), 0) = count;
    if (starts_runs && count < position_lane.length) put(positions, &position_lane, count, length);
  }
}
