// The first step of a round. A group cuts one segment into tiles, sorts a random sample of its
// keys, and takes the sample's quantiles as the buckets' greatest codes.

#include "opencl/kernels/merge_sort.clh"
#include "opencl/kernels/sample_sort/runs.clh"

INLINE uint scrambled(uint bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6bU;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
  return bits ^ bits >> 16;
}

/// One from each of TILE equal stretches of the segment.
INLINE void draw_positions(uint* positions, const segment* own, uint seed) {
  FOR_EACH_ITEM(i) {
    const uint random = scrambled(scrambled(seed + own->begin) + striped(i));
    positions[i] = ((ulong)striped(i) * own->size + mul_hi(random, own->size)) / TILE;
  }
}

INLINE void list_tiles(__global tile_task* tiles, const segment* own, const run_table* runs) {
  for (uint tile = work_item(); tile < tiles_for(own->size); tile += GROUP) {
    const uint skipped = tile * TILE;
    const uint ends[] = {skipped, skipped + size_of_tile(own, skipped) - 1};
    uint sources[2];
    find_tiles(sources, ends, 2, runs, &own->source);
    tiles[own->first_tile + tile] =
        (tile_task){get_group_id(0), skipped, sources[0], sources[1] + 1};
  }
}

/// A bucket ends at its quantile, or just below it if that code's ties fill half of the next
/// bucket. So a frequent key gets a bucket to itself.
INLINE bits_t splitter_from(const record* sorted, const segment* own, __local bits_t* shared) {
  __local bits_t* quantiles = shared;
  __local bits_t* medians = shared + BUCKETS;
  const uint bucket = work_item();
  const bits_t quantile = sorted[ITEMS - 1].code;
  meet();
  quantiles[bucket] = quantile;
  medians[bucket] = sorted[ITEMS / 2 - 1].code;
  meet();
  if (bucket == BUCKETS - 1) return own->highest;
  const bits_t previous = bucket == 0 ? own->lowest : quantiles[bucket - 1];
  return quantile - (previous < quantile && medians[bucket + 1] == quantile);
}

GROUP_KERNEL choose_splitters(ROUND_PARAMETERS) {
  __local merge_storage storage;
  __global list_sizes* sizes = IN_SCRATCH(list_sizes, plan.own.sizes);
  __global segment* segments = IN_SCRATCH(segment, plan.own.segments);
  const segment lane = {.highest = (bits_t)-1, .size = plan.length};
  // Emptying the lists here spares the host a command for each.
  if (get_global_id(0) == 0) {
    *IN_SCRATCH(list_sizes, plan.next.sizes) = (list_sizes){0, 0};
    if (plan.is_first) {
      *IN_SCRATCH(list_sizes, plan.long_buckets.sizes) = (list_sizes){0, 0};
      *sizes = (list_sizes){1, tiles_for(lane.size)};
      segments[0] = lane;
    }
  }
  const segment own = plan.is_first ? lane : segment_of_group(segments, sizes);
  const run_table runs = RUN_TABLE;
  list_tiles(IN_SCRATCH(tile_task, plan.own.tiles), &own, &runs);

  uint positions[ITEMS];
  draw_positions(positions, &own, plan.seed);
  record sample[ITEMS] = {0};
  if (plan.is_first) {
    FOR_EACH_ITEM(i)
      sample[i].code = encode(&order, READ(bits_t, INPUT_AT(from, 0), positions[i] * from_stride));
  } else if (own.size > 0) {
    uint tiles[ITEMS];
    find_tiles(tiles, positions, ITEMS, &runs, &own.source);
    FOR_EACH_ITEM(i)
      sample[i].code = runs.codes[positions[i] + run_shift(&runs, &own.source, tiles[i])];
  }
  merge_sort(sample, TILE, &storage);
  IN_SCRATCH(bits_t, plan.splitters)[get_global_id(0)] = splitter_from(sample, &own, storage.codes);
}
