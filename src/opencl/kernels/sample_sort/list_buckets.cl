// The last step of a round. A group joins one segment's short buckets, and lists the results as the
// segments of the next step.

#include "opencl/kernels/sample_sort/runs.clh"

typedef struct {
  uint starts[BUCKETS + 1];  ///< In the segment.
  uint join_ends[BUCKETS];   ///< Where a join would end that starts with this bucket.
  bool is_tied[BUCKETS];
  bool starts_join[BUCKETS];
  list_sizes before[BUCKETS];  ///< What the group's earlier joins add to the next list.
  list_sizes listed;           ///< What other groups had added.
} listing_storage;

/// A join takes at least one bucket.
INLINE uint end_of_join(uint first, uint longest, __local const uint* starts) {
  uint end = first + 1;
  for (uint step = BUCKETS / 2; step > 0; step /= 2) {
    if (end + step <= BUCKETS && starts[end + step] - starts[first] <= longest) end += step;
  }
  return end;
}

INLINE uint size_of_join(uint first, __local const listing_storage* storage) {
  return storage->starts[storage->join_ends[first]] - storage->starts[first];
}

INLINE bool stays_long(uint size, bool is_tied, const sample_round* plan) {
  return size > plan->longest_join && (is_tied || plan->is_last);
}

INLINE list_sizes reserve(__global list_sizes* list, list_sizes more) {
  return (list_sizes){atomic_add(&list->segments, more.segments),
                      atomic_add(&list->tiles, more.tiles)};
}

/// Each join starts where the last one ends. They stay neighbours in the list, so that groups which
/// run at the same time read the same cache lines.
INLINE void choose_joins(__global list_sizes* next, const sample_round* plan,
                         __local listing_storage* storage) {
  list_sizes all = {0, 0};
  for (uint first = 0; first < BUCKETS; first = storage->join_ends[first]) {
    const uint size = size_of_join(first, storage);
    storage->starts_join[first] = size > 0;
    storage->before[first] = all;
    if (size == 0 || stays_long(size, storage->is_tied[first], plan)) continue;
    all.segments += 1;
    all.tiles += tiles_for(size);
  }
  storage->listed = reserve(next, all);
}

GROUP_KERNEL list_buckets(ROUND_PARAMETERS) {
  __local listing_storage storage;
  const segment whole = segment_of_group(IN_SCRATCH(segment, plan.own.segments),
                                         IN_SCRATCH(list_sizes, plan.own.sizes));
  __global const bits_t* splitters = IN_SCRATCH(bits_t, plan.splitters) + get_group_id(0) * BUCKETS;
  const run_table runs = RUN_TABLE;
  const uint bucket = work_item();
  const uint end_tile = whole.first_tile + tiles_for(whole.size);
  const uint earlier = keys_below(&runs, bucket, whole.first_tile);
  const bits_t lowest = bucket == 0 ? whole.lowest : splitters[bucket - 1] + 1;

  storage.starts[bucket] = keys_below(&runs, bucket, end_tile) - earlier;
  if (bucket == 0) storage.starts[BUCKETS] = whole.size;
  storage.is_tied[bucket] = lowest == splitters[bucket];
  storage.starts_join[bucket] = false;
  meet();
  const uint end = end_of_join(bucket, plan.longest_join, storage.starts);
  storage.join_ends[bucket] = end;
  meet();
  if (bucket == 0) choose_joins(IN_SCRATCH(list_sizes, plan.next.sizes), &plan, &storage);
  meet();
  if (!storage.starts_join[bucket]) return;

  segment joined = {.lowest = lowest,
                    .highest = splitters[end - 1],
                    .begin = whole.begin + storage.starts[bucket],
                    .size = size_of_join(bucket, &storage),
                    .first_tile = storage.listed.tiles + storage.before[bucket].tiles,
                    .source = {bucket, end, whole.first_tile, end_tile, whole.begin,
                               keys_below(&runs, end, whole.first_tile) - earlier}};
  if (!stays_long(joined.size, storage.is_tied[bucket], &plan)) {
    const uint number = storage.listed.segments + storage.before[bucket].segments;
    IN_SCRATCH(segment, plan.next.segments)[number] = joined;
    return;
  }
  const list_sizes listed = reserve(IN_SCRATCH(list_sizes, plan.long_buckets.sizes),
                                    (list_sizes){1, tiles_for(joined.size)});
  joined.first_tile = listed.tiles;
  IN_SCRATCH(segment, plan.long_buckets.segments)[listed.segments] = joined;
  __global uint* owners = IN_SCRATCH(uint, plan.long_buckets.tiles) + listed.tiles;
  for (uint tile = 0; tile < tiles_for(joined.size); ++tile) owners[tile] = listed.segments;
}
