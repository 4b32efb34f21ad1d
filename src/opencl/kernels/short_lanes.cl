// Sorts lanes that fit into a tile, as many at a time as fit.

#include "opencl/kernels/tile_sort.clh"

#ifdef FEW_WANTED
#include "opencl/kernels/finalists.clh"
#endif

/// In the kernel's own body, NVIDIA's compiler leaves this loop rolled and the items in memory.
INLINE void tag_with_slots(record* items) {
  const uint first = work_item() * ITEMS;
  FOR_EACH_ITEM(i) items[i] = (record){0, first + i};
}

GROUP_KERNEL sort_short_lanes(OUTPUT(keys_out), walk keys_out_moves, INPUT(keys_in),
                              walk keys_in_moves, OUTPUT(payload), walk payload_moves, grid tiles,
                              order_masks order, int payload_size, int has_values,
                              __global const notes* more, uint span, uint length, uint kept,
                              uint skipped) {
  __local sort_storage storage;
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const tile_job job = {.tiles = &tiles,
                        .order = &order,
                        .span = span,
                        .room = origin.room + length - 1,
                        .kept_room = origin.room + kept - 1,
                        .skipped = padded_slot(skipped),
                        .keys_in = INPUT_AT(keys_in, origin.offsets[1]),
                        .keys_out = OUTPUT_AT(keys_out, origin.offsets[0]),
                        .writes_keys = keys_out_buffer != 0,
                        .payload = OUTPUT_AT(payload, origin.offsets[2]),
                        .keys_in_moves = &keys_in_moves,
                        .keys_out_moves = &keys_out_moves,
                        .payload_moves = &payload_moves,
                        .payload_size = payload_size,
                        .first_position = has_values ? -1 : 0};
#ifdef FEW_WANTED
  __local finalist_storage finalists;
  if (find_finalists(&job, length, skipped + kept, storage.runs.codes, &finalists)) {
    write_best_finalists(&job, &finalists, &storage.runs);
    return;
  }
#endif
  record items[ITEMS];
  tag_with_slots(items);
  sort_tile(&job, items, length, &storage);
}
