// Sorts the segments that fit into a tile. The tile segments cut the lane into windows, and each
// window has two groups: one for all segments inside it, and one for the segment that leaves it.
// Without SEGMENTS there are no offsets, and each segment's keys are above those of the one before.

#include "opencl/kernels/offsets.clh"
#include "opencl/kernels/team_sum.clh"
#include "opencl/kernels/tile_sort.clh"

#ifdef SEGMENTS
/// Tags the keys from `begin` on. The offsets from `first` up to `last` are all that lie there.
INLINE void tag_items(record* items, const segment_offsets* offsets, long first, long last,
                      long begin, uint length, __local stored_tag* heads,
                      __local team_storage* teams) {
  // A key outside all segments is one of its own.
  const long covered_from = last == 0 ? LONG_MAX : offset_at(offsets, 0);
  const long covered_to = offset_at(offsets, offsets->segments);
  FOR_EACH_ITEM(i) {
    const long position = begin + work_item() * ITEMS + i;
    heads[own_slot(i)] = position < covered_from || position >= covered_to;
  }
  meet();
  for (long number = first + work_item(); number < last; number += GROUP) {
    const long offset = offset_at(offsets, number);
    const bool is_new = number == 0 || offset_before(offsets, number) < offset;
    if (is_new && begin < offset && offset < begin + length) heads[padded_slot(offset - begin)] = 1;
  }
  meet();
  uint segment = 0;
  FOR_EACH_ITEM(i) items[i].tag = segment += heads[own_slot(i)];
  const uint before = scan_team(segment, 0, GROUP, teams).before;
  FOR_EACH_ITEM(i) items[i].tag = (before + items[i].tag) << 16 | (work_item() * ITEMS + i);
}
#endif

GROUP_KERNEL sort_short_segments(OUTPUT(keys_out), walk keys_out_moves, INPUT(keys_in),
                                 walk keys_in_moves, OUTPUT(payload), walk payload_moves,
                                 grid tiles, order_masks order, int payload_size, int has_values,
                                 OFFSET_PARAMETERS, INPUT(tile_segments)) {
  __local sort_storage storage;
#ifdef SEGMENTS
  __local team_storage teams;
#endif
  const long window = get_group_id(0) / 2;
  const long start = window * TILE;
  const tile_segment here = sw_const_global_as(tile_segment, INPUT_AT(tile_segments, 0))[window];
  const tile_segment next =
      sw_const_global_as(tile_segment, INPUT_AT(tile_segments, 0))[window + 1];
  const bool leaves = get_group_id(0) % 2 != 0;
  const long begin = leaves ? next.begin : here.begin == start ? start : here.end;
  const long end = leaves ? next.end : next.begin;
  if (begin < start || begin >= start + TILE || end <= begin || end - begin > TILE) return;

  const uint length = end - begin;
  record items[ITEMS];
#ifdef SEGMENTS
  const segment_offsets offsets = OFFSETS;
  tag_items(items, &offsets, leaves ? next.next_offset : here.next_offset, next.next_offset, begin,
            length, storage.runs.tags, &teams);
#else
  FOR_EACH_ITEM(i) items[i].tag = work_item() * ITEMS + i;
#endif
  // A walk's first move is one step along the lane.
  const tile_job job = {.tiles = &tiles,
                        .order = &order,
                        .span = 1U << (32 - clz(length - 1)),
                        .room = tiles.room + length - 1,
                        .kept_room = tiles.room + length - 1,
                        .keys_in = INPUT_AT(keys_in, begin * keys_in_moves.strides[0]),
                        .keys_out = OUTPUT_AT(keys_out, begin * keys_out_moves.strides[0]),
                        .writes_keys = keys_out_buffer != 0,
                        .payload = OUTPUT_AT(payload, begin * payload_moves.strides[0]),
                        .keys_in_moves = &keys_in_moves,
                        .keys_out_moves = &keys_out_moves,
                        .payload_moves = &payload_moves,
                        .payload_size = payload_size,
                        .first_position = has_values ? -1 : begin};
  sort_tile(&job, items, length, &storage);
}
