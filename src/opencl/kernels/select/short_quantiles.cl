// Quantiles of lanes that fit into a tile, which are sorted on chip.

#include "opencl/kernels/tile_sort.clh"

typedef struct {
  const order_masks* order;
  long length;
  __local const bits_t* codes;  ///< From `encode`, in padded slots.
} sorted_lane;

INLINE bits_t code_at(const sorted_lane* lane, uint position) {
  return join_ties(lane->order, lane->codes[padded_slot(position)]);
}

#include "opencl/kernels/select/sorted_quantile.clh"

/// `result_moves` runs across the lanes first, so a work-item's results are its first items.
GROUP_KERNEL quantiles_of_short_lanes(OUTPUT(results), walk result_moves, INPUT(keys),
                                      walk key_moves, grid tiles, __global const notes* more,
                                      order_masks order, uint span, uint length,
                                      quantile_goal goal) {
  __local sort_storage storage;
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const tile_job job = {.tiles = &tiles,
                        .order = &order,
                        .span = span,
                        .room = origin.room + length - 1,
                        .keys_in = INPUT_AT(keys, origin.offsets[1]),
                        .keys_in_moves = &key_moves};
  record items[ITEMS] = {0};
  load_and_sort(&job, items, length, &storage);
  meet();
  FOR_EACH_ITEM(i) storage.runs.codes[own_slot(i)] = items[i].code;
  meet();

  const spot first = first_spot(&result_moves);
  for (uint i = 0; i * span < ITEMS * goal.count; ++i) {
    const spot at = item_spot(&result_moves, first, i);
    if (!is_inside(at, origin.room + goal.count - 1, &tiles)) continue;
    const uint fraction = at.place & (span - 1);
    const sorted_lane lane = {&order, length, &storage.runs.codes[at.slot - padded_slot(fraction)]};
    write_quantile_of(OUTPUT_AT(results, origin.offsets[0] + at.offset), &goal, fraction, &lane);
  }
}
