// Writes the buckets that are too long for one group, a tile at a time. In most, all keys are
// equal. The others are long by the chance of the sample, so they have few tiles.

#include "opencl/kernels/merge_sort.clh"
#include "opencl/kernels/sample_sort/runs.clh"

typedef union {
  gather_storage gather;
  merge_storage sorted;
} long_storage;

INLINE void sort_one_tile(const run_table* runs, const segment* whole, uint skipped,
                          __local long_storage* storage) {
  bits_t codes[ITEMS];
  meet();
  gather_from_all_runs(codes, runs, whole, skipped, &storage->gather);
  record items[ITEMS];
  FOR_EACH_ITEM(i) items[i].code = codes[i];
  merge_sort(items, TILE, &storage->sorted);
  meet();
  FOR_EACH_ITEM(i) storage->sorted.codes[own_slot(i)] = items[i].code;
  meet();
}

/// How many of the `size` sorted codes come before `code`.
INLINE uint count_before(bits_t code, bool wins_ties, uint size, __local const bits_t* sorted) {
  uint count = 0;
  for (uint step = TILE; step > 0; step /= 2) {
    if (count + step > size) continue;
    const bits_t other = sorted[padded_slot(count + step - 1)];
    if (other < code || (other == code && !wins_ties)) count += step;
  }
  return count;
}

/// Sorts one tile, and adds to each key's place the keys of the other tiles that come before it. So
/// no group waits for another.
INLINE void place_among_tiles(bits_t* codes, uint* places, const run_table* runs,
                              const segment* whole, uint own_tile, __local long_storage* storage) {
  const uint tiles = tiles_for(whole->size);
  for (uint turn = 0; turn < tiles; ++turn) {
    const uint tile = (own_tile + turn) % tiles;
    sort_one_tile(runs, whole, tile * TILE, storage);
    FOR_EACH_ITEM(i) {
      if (turn == 0) {
        codes[i] = storage->sorted.codes[padded_slot(striped(i))];
        places[i] = striped(i);
      } else {
        places[i] += count_before(codes[i], own_tile < tile, size_of_tile(whole, tile * TILE),
                                  storage->sorted.codes);
      }
    }
  }
}

GROUP_KERNEL write_long_buckets(ROUND_PARAMETERS) {
  __local long_storage storage;
  const run_table runs = RUN_TABLE;
  const uint tiles = IN_SCRATCH(list_sizes, plan.long_buckets.sizes)->tiles;
  for (uint number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
    const uint owner = IN_SCRATCH(uint, plan.long_buckets.tiles)[number];
    const segment whole = IN_SCRATCH(segment, plan.long_buckets.segments)[owner];
    const uint tile = number - whole.first_tile;
    bits_t codes[ITEMS];
    uint places[ITEMS];
    FOR_EACH_ITEM(i) {
      codes[i] = whole.lowest;
      places[i] = tile * TILE + striped(i);
    }
    if (whole.lowest < whole.highest)
      place_among_tiles(codes, places, &runs, &whole, tile, &storage);
    FOR_EACH_ITEM(i) {
      if (striped(i) < size_of_tile(&whole, tile * TILE))
        WRITE(bits_t, OUTPUT_AT(to, 0), (whole.begin + places[i]) * to_stride) =
            decode(&order, codes[i]);
    }
  }
}
