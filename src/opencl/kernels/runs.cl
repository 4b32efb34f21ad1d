// Finds the tile segments of a lane that is sorted by its codes' bits from `shift` up. A segment is
// a run of keys that share those bits.

#include "opencl/kernels/records.clh"

typedef struct {
  sw_const_global_cursor first;
  long stride, length;
  const order_masks* order;
  int shift;
} sorted_lane;

INLINE bits_t prefix_at(const sorted_lane* lane, long position) {
  return code_of(lane->order, READ(bits_t, lane->first, position * lane->stride)) >> lane->shift;
}

/// The furthest position in `direction`, 1 or -1, that is in the same run.
INLINE long edge_of_run(const sorted_lane* lane, long position, long direction) {
  const bits_t own = prefix_at(lane, position);
  for (long step = direction * (1L << (63 - clz(lane->length))); step != 0; step /= 2) {
    const long next = position + step;
    if (0 <= next && next < lane->length && prefix_at(lane, next) == own) position = next;
  }
  return position;
}

/// The last of the `count` tile segments lies at the lane's end.
GROUP_KERNEL find_runs(INPUT(keys), long stride, long length, order_masks order, int shift,
                       OUTPUT(tile_segments), long count, long spacing) {
  const long number = get_global_id(0);
  if (number >= count) return;
  const sorted_lane lane = {INPUT_AT(keys, 0), stride, length, &order, shift};
  tile_segment found = {length, length, 0};
  if (number < count - 1) {
    found.begin = edge_of_run(&lane, number * spacing, -1);
    found.end = edge_of_run(&lane, number * spacing, 1) + 1;
  }
  sw_global_as(tile_segment, OUTPUT_AT(tile_segments, 0))[number] = found;
}
