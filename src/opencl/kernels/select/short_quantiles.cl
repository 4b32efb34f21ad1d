// Quantiles of lanes that fit into a tile, which are sorted on chip.

#include "opencl/kernels/tile_sort.clh"

typedef struct {
  const order_masks* order;
  long length;
  __local const bits_t* codes;  ///< The tile's, from `encode`.
  uint first_slot;
} sorted_lane;

INLINE bits_t code_at(const sorted_lane* lane, uint position) {
  return join_ties(lane->order, lane->codes[padded_slot(lane->first_slot + position)]);
}

#include "opencl/kernels/select/sorted_quantile.clh"

/// `result_moves` has a move for each bit of a slot's number.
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

  // Neighbouring work-items take the same fraction of neighbouring lanes.
  FOR_EACH_SHARED(n, TILE / span * goal.count) {
    const uint fraction = n * span / TILE;
    const sorted_lane lane = {&order, length, storage.runs.codes, n * span % TILE};
    const spot at = moved((spot){0, 0, 0}, &result_moves, 0, GROUP_BITS + ITEM_BITS,
                          lane.first_slot + fraction);
    if (is_inside(at, job.room, &tiles)) {
      write_quantile_of(OUTPUT_AT(results, origin.offsets[0] + at.offset), &goal, fraction, &lane);
    }
  }
}
