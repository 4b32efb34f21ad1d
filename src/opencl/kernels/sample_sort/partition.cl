// The second step of a round. A group orders one tile by bucket, and writes it back whole with the
// ends of its runs. Within a run the keys have any order.

#include "opencl/kernels/sample_sort/runs.clh"
#include "opencl/kernels/team_sum.clh"

typedef struct {
  union {
    gather_storage gather;
    team_storage teams;
    bits_t codes[TILE];
  } tile;
  /// The splitters as a search tree, level by level from 1. So a level is spread over the banks.
  bits_t tree[BUCKETS];
  uint counts[BUCKETS];
} partition_storage;

INLINE uint splitter_at_node(uint node) {
  const uint level = 31 - clz(node);
  return ((2 * node + 1) << (GROUP_BITS - 1 - level)) - BUCKETS - 1;
}

INLINE uint bucket_of(bits_t code, __local const bits_t* tree) {
  uint node = 1;
  UNROLLED
  for (int level = 0; level < GROUP_BITS; ++level) node = 2 * node + (tree[node] < code);
  return node - BUCKETS;
}

GROUP_KERNEL partition(ROUND_PARAMETERS) {
  __local partition_storage storage;
  if (get_group_id(0) >= IN_SCRATCH(list_sizes, plan.own.sizes)->tiles) return;
  const tile_task own = IN_SCRATCH(tile_task, plan.own.tiles)[get_group_id(0)];
  const segment whole = IN_SCRATCH(segment, plan.own.segments)[own.segment];
  const uint size = size_of_tile(&whole, own.skipped);
  __global const bits_t* splitters = IN_SCRATCH(bits_t, plan.splitters) + own.segment * BUCKETS;
  storage.tree[work_item()] = splitters[splitter_at_node(max(work_item(), 1U))];
  storage.counts[work_item()] = 0;

  bits_t codes[ITEMS];
#ifdef FIRST_ROUND
  const sw_const_global_cursor first = INPUT_AT(from, own.skipped * from_stride);
  FOR_EACH_ITEM(i)
    codes[i] = encode(&order, READ(bits_t, first, min(striped(i), size - 1) * from_stride));
  meet_in_global_memory();  // The tile may be written where it was read.
#else
  const run_table runs = RUN_TABLE;
  gather_tile(codes, &runs, &whole, &own, &storage.tile.gather);
#endif

  uint places[ITEMS];  // The bucket, above the rank within it.
  FOR_EACH_ITEM(i) places[i] = bucket_of(codes[i], storage.tree);
  FOR_EACH_ITEM(i)
    if (striped(i) < size) places[i] = places[i] << 16 | atomic_inc(&storage.counts[places[i]]);
  meet();
  const team_result run = scan_team(storage.counts[work_item()], 0, GROUP, &storage.tile.teams);
  storage.counts[work_item()] = run.before;
  IN_SCRATCH(ushort, plan.run_ends)[get_global_id(0)] = run.through;
  meet();
  FOR_EACH_ITEM(i) {
    if (striped(i) < size)
      storage.tile.codes[storage.counts[places[i] >> 16] + (places[i] & 0xffff)] = codes[i];
  }
  meet();
  __global bits_t* target = sw_global_as(bits_t, OUTPUT_AT(to, 0)) + whole.begin + own.skipped;
  FOR_EACH_ITEM(i)
    if (striped(i) < size) target[striped(i)] = storage.tile.codes[striped(i)];
}
