// Writes a lane's first k keys in the order of the input, or only the kth. They are the keys below
// the kth key's range, and as many of the first keys inside it as its rank says.

#include "opencl/kernels/select/goal.clh"

/// A bit for each of a work-item's items.
typedef struct {
  uint below, inside;
} verdicts;

/// Takes the items that `read_codes` does.
INLINE verdicts judge(const candidates* own, const place* kth, long begin, uint first, uint step) {
  bits_t codes[ITEMS];
  const uint present = (1 << read_codes(codes, own, begin, first, step)) - 1;
  uint below = 0;
  uint above = 0;
  FOR_EACH_ITEM(i) {
    below |= codes[i] < (bits_t)kth->low ? 1 << i : 0;
    above |= codes[i] > (bits_t)(kth->low | kth->unknown) ? 1 << i : 0;
  }
  return (verdicts){present & below, present & ~(below | above)};
}

/// Only for lanes that groups share.
GROUP_KERNEL count_winners(SEARCH_PARAMETERS, OUTPUT(counts)) {
  __local team_storage teams;
  const candidates own = OWN_CANDIDATES;
  const place kth = SEARCH_OF(OWN_LANE)->places[0];
  chunk_counts counts = {0, 0};
  for (long begin = own.begin; begin < own.end; begin += TILE) {
    const verdicts items = judge(&own, &kth, begin, work_item(), GROUP);
    counts.below += popcount(items.below);
    counts.inside += popcount(items.inside);
  }
  counts.below = scan_team(counts.below, 0, GROUP, &teams).all;
  meet();
  counts.inside = scan_team(counts.inside, 0, GROUP, &teams).all;
  if (work_item() == 0) sw_global_as(chunk_counts, OUTPUT_AT(counts, 0))[get_group_id(0)] = counts;
}

/// How many of the lane's earlier candidates lie below the range, and inside it.
typedef struct {
  long below, inside;
} progress;

INLINE progress before_chunk(__global const chunk_counts* counts, uint chunks) {
  const uint group = get_group_id(0);
  progress passed = {0, 0};
  for (uint earlier = group - group % chunks; earlier < group; ++earlier) {
    passed.below += counts[earlier].below;
    passed.inside += counts[earlier].inside;
  }
  return passed;
}

/// One scan sums both counts of a tile, as the halves of a word.
INLINE uint packed_counts(verdicts items) {
  return popcount(items.below) << 16 | popcount(items.inside);
}

INLINE progress after(progress passed, uint packed) {
  return (progress){passed.below + (packed >> 16), passed.inside + (packed & 0xffff)};
}

typedef struct {
  sw_global_cursor values, indices;
  long value_stride, index_stride;
  int index_size;
  bool has_values, only_last;
} outputs;

/// `first` is the candidate of item 0. With `only_last` the strides are 0.
INLINE void write_items(const outputs* to, const candidates* own, long first, verdicts items,
                        progress passed, long rank) {
  const bool holds_last = rank < passed.inside + popcount(items.inside);
  uint left = passed.inside <= rank && (holds_last || !to->only_last) ? items.inside : 0;
  if (!to->only_last) left |= items.below;
  long slot = passed.below + min(passed.inside, rank + 1);
  for (; left != 0; left &= left - 1) {
    const uint i = lowest_bit(left);
    if (items.inside >> i & 1) {
      const long own_rank = passed.inside++;
      if (to->only_last ? own_rank != rank : own_rank > rank) continue;
    }
    const long position = position_of(own, first + i);
    write_unsigned(sw_global_advance(to->indices, slot * to->index_stride), to->index_size,
                   position);
    if (to->has_values) WRITE(bits_t, to->values, slot * to->value_stride) = key_at(own, position);
    ++slot;
  }
}

GROUP_KERNEL write_winners(SEARCH_PARAMETERS, INPUT(counts), select_goal goal, OUTPUT(values),
                           long value_stride, OUTPUT(indices), long index_stride, int index_size) {
  __local search_storage storage;
  const candidates own = OWN_CANDIDATES;
  find_places(&goal, &own, SEARCH_OF(OWN_LANE), &storage);
  const place kth = storage.places[0];

  const tile_origin lane = OWN_ORIGIN;
  const outputs to = {OUTPUT_AT(values, lane.offsets[values_operand]),
                      OUTPUT_AT(indices, lane.offsets[indices_operand]),
                      value_stride,
                      index_stride,
                      index_size,
                      values_buffer != 0,
                      goal.only_last};
  progress passed =
      before_chunk(sw_const_global_as(chunk_counts, INPUT_AT(counts, 0)), plan.chunks);
  for (long begin = own.begin; begin < own.end; begin += TILE) {
    const uint first = work_item() * ITEMS;
    const verdicts items = judge(&own, &kth, begin, first, 1);
    const team_result sums = scan_team(packed_counts(items), 0, GROUP, &storage.teams);
    write_items(&to, &own, begin + first, items, after(passed, sums.before), kth.rank);
    passed = after(passed, sums.all);
    NEXT_TILE;
  }
}
