// After the last round, a group sorts one segment on chip and writes it to the output. Its codes
// span so narrow a range that they are usually spread evenly in it. So a counting sort into TILE
// equal bins leaves each a few places from home, and sorting networks finish the work. If not, a
// merge sort does.

#include "opencl/kernels/merge_sort.clh"
#include "opencl/kernels/sample_sort/runs.clh"
#include "opencl/kernels/team_sum.clh"

typedef struct {
  union {
    gather_storage gather;
    uint counts[TILE_SLOTS];
    merge_storage sorted;
  } tile;
  team_storage teams;
  uint is_unsorted;
} bucket_storage;

/// Cuts a range of codes into at most TILE equal bins.
typedef struct {
  bits_t lowest;
  uint shift, scale;
} binning;

INLINE uint leading_word(bits_t distance, uint shift) {
  return distance << shift >> (8 * sizeof(bits_t) - 32);
}

INLINE binning bins_for(const segment* own) {
  const bits_t span = (own->highest - own->lowest) | 1;
  const uint shift = clz(span);
  return (binning){own->lowest, shift, (TILE << 16) / ((leading_word(span, shift) >> 16) + 1)};
}

INLINE uint bin_of(bits_t code, const binning* bins) {
  return mul_hi(leading_word(code - bins->lowest, bins->shift), bins->scale);
}

/// It reads the counts twice: registers to keep them would leave room for fewer groups.
INLINE void turn_counts_into_starts(__local bucket_storage* storage) {
  __local uint* counts = storage->tile.counts;
  uint sum = 0;
  FOR_EACH_ITEM(i) sum += counts[own_slot(i)];
  uint start = scan_team(sum, 0, GROUP, &storage->teams).before;
  FOR_EACH_ITEM(i) {
    const uint count = counts[own_slot(i)];
    counts[own_slot(i)] = start;
    start += count;
  }
}

/// The codes past the segment's end stay where they are.
INLINE void sort_by_bin(const bits_t* codes, const segment* own, __local bucket_storage* storage) {
  const binning bins = bins_for(own);
  __local uint* counts = storage->tile.counts;
  FOR_EACH_ITEM(i) counts[own_slot(i)] = 0;
  meet();
  uint places[ITEMS];
  FOR_EACH_ITEM(i) {
    places[i] = striped(i);
    if (striped(i) < own->size)
      places[i] = atomic_inc(&counts[padded_slot(bin_of(codes[i], &bins))]);
  }
  meet();
  turn_counts_into_starts(storage);
  meet();
  FOR_EACH_ITEM(i)
    if (striped(i) < own->size) places[i] += counts[padded_slot(bin_of(codes[i], &bins))];
  meet();
  FOR_EACH_ITEM(i) storage->tile.sorted.codes[padded_slot(places[i])] = codes[i];
  meet();
}

/// Where item `i` of a window lies. Half a window never straddles a gap in the slots.
INLINE uint window_slot(uint first, int i) {
  return padded_slot(first + i / (ITEMS / 2) * (ITEMS / 2)) + i % (ITEMS / 2);
}

/// Sorts the ITEMS codes from `first` on, if they reach into the first `size`.
INLINE void sort_window(uint first, uint size, __local bits_t* slots) {
  if (first >= size || first + ITEMS > TILE) return;
  record items[ITEMS];
  FOR_EACH_ITEM(i) items[i].code = slots[window_slot(first, i)];
  sort_items(items, ITEMS);
  FOR_EACH_ITEM(i) slots[window_slot(first, i)] = items[i].code;
}

/// Sorts each bin of up to half a window. Returns whether that has sorted the tile.
INLINE bool sort_windows(uint size, __local bucket_storage* storage) {
  __local bits_t* slots = storage->tile.sorted.codes;
  const uint middle = work_item() * ITEMS + ITEMS / 2;
  sort_window(work_item() * ITEMS, size, slots);
  meet();
  sort_window(middle, size, slots);
  meet();
  if (slots[padded_slot(middle - 1)] > slots[padded_slot(middle)])
    atomic_or(&storage->is_unsorted, 1);
  meet();
  return !storage->is_unsorted;
}

INLINE void sort_by_merging(__local merge_storage* sorted) {
  record items[ITEMS];
  FOR_EACH_ITEM(i) items[i].code = sorted->codes[own_slot(i)];
  merge_sort(items, TILE, sorted);
  meet();
  FOR_EACH_ITEM(i) sorted->codes[own_slot(i)] = items[i].code;
  meet();
}

GROUP_KERNEL sort_buckets(ROUND_PARAMETERS) {
  __local bucket_storage storage;
  if (get_group_id(0) >= IN_SCRATCH(list_sizes, plan.next.sizes)->segments) return;
  const segment own = IN_SCRATCH(segment, plan.next.segments)[get_group_id(0)];
  const run_table runs = RUN_TABLE;
  if (work_item() == 0) storage.is_unsorted = 0;
  bits_t codes[ITEMS];
  gather_from_all_runs(codes, &runs, &own, 0, &storage.tile.gather);
  meet();
  sort_by_bin(codes, &own, &storage);
  if (!sort_windows(own.size, &storage)) sort_by_merging(&storage.tile.sorted);

  const sw_global_cursor target = OUTPUT_AT(to, own.begin * to_stride);
  FOR_EACH_ITEM(i) {
    const bits_t key = decode(&order, storage.tile.sorted.codes[padded_slot(striped(i))]);
    if (striped(i) < own.size) WRITE(bits_t, target, striped(i) * to_stride) = key;
  }
}
