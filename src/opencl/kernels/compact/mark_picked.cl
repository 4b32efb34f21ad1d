// The first pass of a compaction. Keys have parts of the type BITS, whose codes are held as CODE.

#include "opencl/kernels/compact/marks.clh"
#include "opencl/kernels/key_order.clh"
#include "opencl/kernels/team_sum.clh"

/// Reads one part of a tile's keys. Returns a bit for each of the work-item's neighbouring keys
/// whose part differs from zero, or if it `starts_runs`, from that of the key before.
INLINE uint find_differences(const order_masks* order, sw_const_global_cursor first, long stride,
                             uint size, bool starts_runs, bool follows_keys, __local CODE* codes) {
  bits_t keys[ITEMS];
  FOR_EACH_ITEM(i) keys[i] = READ(bits_t, first, source_for(i, size) * stride);
  CODE other = canonical(order, starts_runs && follows_keys ? READ(bits_t, first, -stride) : 0);
  FOR_EACH_ITEM(i) codes[padded_slot(striped(i))] = canonical(order, keys[i]);
  meet();

  if (starts_runs && work_item() > 0) other = codes[padded_slot(work_item() * ITEMS - 1)];
  uint differences = 0;
  FOR_EACH_ITEM(i) {
    const CODE own = codes[own_slot(i)];
    differences |= (uint)(own != other) << i;
    if (starts_runs) other = own;
  }
  meet();
  return differences;
}

/// A work-item writes one mark word, and a group the total of its tile.
GROUP_KERNEL mark_picked(INPUT(keys), lane_shape lane, order_masks order, long parts,
                         int starts_runs, OUTPUT(marks), OUTPUT(totals)) {
  __local CODE codes[TILE_SLOTS];
  __local team_storage teams;
  const long start = (long)get_group_id(0) * TILE;
  const uint size = min(lane.length - start, (long)TILE);

  uint bits = starts_runs && start == 0 && work_item() == 0;
#ifdef ONE_PART
  parts = 1;  // Without the loop, fewer addresses stay in registers.
#endif
  for (long part = 0; part < parts; ++part) {
    const long offset = start * lane.stride + part * (long)sizeof(bits_t);
    bits |= find_differences(&order, INPUT_AT(keys, offset), lane.stride, size, starts_runs,
                             start > 0, codes);
  }
  const int own_keys = clamp((int)size - (int)work_item() * ITEMS, 0, ITEMS);
  bits &= (1U << own_keys) - 1;

  const team_result picked = scan_team(popcount(bits), 0, GROUP, &teams);
  if (own_keys > 0) {
    sw_global_as(uint, OUTPUT_AT(marks, 0))[start / ITEMS + work_item()] =
        mark_word(bits, picked.before);
  }
  if (work_item() == 0) sw_global_as(long, OUTPUT_AT(totals, 0))[get_group_id(0)] = picked.all;
}
