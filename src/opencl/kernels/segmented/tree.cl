// Reduces and scans segments with a segment tree. Its shape depends only on the lane's length, so
// the bits repeat, and no work-item has much to do however long a segment is.
//
// In a scan, a *head* is an element that starts a segment, and a node combines only what follows
// its last head. `heads` has a byte for each node, with a bit for each child that is or holds one.

// The tests build this for every operation and type, so even its plain loops go unoptimised.
#ifdef QUICK_BUILD
#define ROLLED 1
#endif

#include "opencl/kernels/offsets.clh"
#include "opencl/kernels/scan_part.clh"
#include "opencl/kernels/segmented/tree.clh"

INLINE uint heads_among(sw_const_global_cursor heads, tree_level children, long parent) {
  if (holds_elements(children)) return READ(uchar, heads, parent);
  const ulong bytes = READ(ulong, heads, children.first + parent * fan_out);
  uint bits = 0;
  FOR_EACH_CHILD(i) bits |= (uint)((uchar)(bytes >> 8 * i) != 0) << i;
  return bits;
}

INLINE void scan_from_each_head(uint heads, value_t* values) {
  FOR_EACH_CHILD(i) {
    if (i > 0 && (heads >> i & 1) == 0) values[i] = combine(values[i - 1], values[i]);
  }
}

/// Builds the level above `children`. A reduction has no `heads`.
GROUP_KERNEL combine_children(TREE_PARAMETERS, tree_level children, OUTPUT(heads)) {
  const lane_tree tree = OWN_TREE;
  const bool has_heads = heads_buffer != 0;
  FOR_EACH_OWN(parent, tree) {
    const long node = parents_of(children).first + parent;
    const uint heads = has_heads ? heads_among(INPUT_AT(heads, 0), children, parent) : 0;
    value_t values[fan_out];
    read_children(&tree, children, parent, values);
    scan_from_each_head(heads, values);
    *node_at(&tree, node) = values[fan_out - 1];
    if (has_heads && tree.is_first_lane && !holds_elements(children)) {
      WRITE(uchar, OUTPUT_AT(heads, 0), node) = heads;
    }
  }
}

/// Replaces each child by the scan's result at its end, which its parent holds already. The first
/// node of a level is not read for that, so the tree needs no root.
GROUP_KERNEL scan_children(TREE_PARAMETERS, tree_level children, INPUT(heads), INPUT(failed),
                           int exclusive) {
  if (READ(int, INPUT_AT(failed, 0), 0) != 0) return;
  const lane_tree tree = OWN_TREE;
  FOR_EACH_OWN(parent, tree) {
    const long node = parents_of(children).first + parent;
    const uint heads = heads_among(INPUT_AT(heads, 0), children, parent) | (parent == 0);
    scan_part part = {tree.identity, tree.identity, tree.identity};
    if (parent > 0) {
      part.start = *node_at(&tree, node - 1);
      part.end = *node_at(&tree, node);
    }
    value_t values[fan_out];
    read_children(&tree, children, parent, values);
    scan_from_each_head(heads, values);
    part.total = values[fan_out - 1];
#if IS_ROUNDED_SUM
    if (heads != 0) part.end = NAN;  // It is another segment's, so it must bound no result.
#endif

    value_t previous = part.start;
    FOR_EACH_CHILD(i) {
      const bool follows_head = (heads & ((2U << i) - 1)) != 0;
      const value_t continued = result_in(part, values[i]);
      const value_t result = follows_head ? values[i] : continued;
      values[i] = !exclusive ? result : (heads >> i & 1) ? tree.identity : previous;
      previous = result;
    }
    write_children(&tree, children, parent, values);
  }
}

/// So many loads of a range query are under way at once.
enum { batch = 4 };

/// Adds the ends of a range in one level to `total`, and narrows the range to the parents of the
/// rest. A short range is taken whole.
INLINE value_t take_ends(const lane_tree* tree, bool of_elements, long first_node, long* begin,
                         long* end, value_t total) {
  const long first = *begin;
  const long length = *end - first;
  const bool is_short = length < 2 * fan_out;
  const int front = is_short ? length : -first & (fan_out - 1);
  const int count = is_short ? length : front + (*end & (fan_out - 1));
  for (int done = 0; done < count; done += batch) {
    value_t values[batch];
    UNROLLED
    for (int i = 0; i < batch; ++i) {
      const int own = min(done + i, count - 1);
      const long at = (own < front ? first : *end - count) + own;
      values[i] = of_elements ? enter(&tree->order, READ(FROM, tree->from, at * tree->strides.from))
                              : *node_at(tree, first_node + at);
    }
    UNROLLED
    for (int i = 0; i < batch; ++i) {
      total = combine(total, done + i < count ? values[i] : tree->identity);
    }
  }
  *begin = (first + front) >> fan_out_bits;
  *end = is_short ? *begin : *end >> fan_out_bits;
  return total;
}

INLINE value_t reduce_range(const lane_tree* tree, long length, long begin, long end) {
  value_t total = take_ends(tree, true, 0, &begin, &end, tree->identity);
  for (tree_level level = level_of_elements(length); begin < end;) {
    level = parents_of(level);
    total = take_ends(tree, false, level.first, &begin, &end, total);
  }
  return total;
}

/// Sets `*failed`, which is 0, if any offset is bad.
GROUP_KERNEL reduce_segments(TREE_PARAMETERS, OFFSET_PARAMETERS, long length, INPUT(count),
                             OUTPUT(failed)) {
  const segment_offsets offsets = OFFSETS;
  lane_tree tree = OWN_TREE;
  tree.end = min(tree.end, READ_COUNT(count, segments));
  FOR_EACH_OWN(segment, tree) {
    const long begin = offset_at(&offsets, segment);
    const long end = offset_at(&offsets, segment + 1);
    if (is_bad_range(begin, end, length)) {
      atomic_or(sw_global_as(int, OUTPUT_AT(failed, 0)), 1);
      return;
    }
    WRITE(TO, tree.to, segment * tree.strides.to) =
        leave(&tree.order, reduce_range(&tree, length, begin, end));
  }
}
