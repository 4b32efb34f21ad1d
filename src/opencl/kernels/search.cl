// A `search_job` for keys with parts of the type BITS, whose codes are held as CODE.
//
// The *sample* of a table at a shift s is the code of each 2^s-th key, and then the greatest code
// without end. The number of its codes that come before a value is the answer's bits from s up, so
// a search finds the answer a few bits at a time, in ever finer samples.

#include "opencl/kernels/integers.clh"
#include "opencl/kernels/key_order.clh"
#include "opencl/kernels/lane_chunk.clh"
#include "opencl/kernels/tile.clh"

#define GREATEST_CODE (~(CODE)0)
/// A caller's scratch need not be aligned to a whole node.
typedef EIGHT(CODE) search_node __attribute__((aligned(16)));

typedef struct {
  sw_const_global_cursor table, value;
  CODE code;   ///< Of the value's first part.
  long found;  ///< The keys that are known to come before it.
} query;

INLINE CODE code_at(const table_shape* shape, sw_const_global_cursor first, long offset) {
  return canonical(&shape->order, READ(bits_t, first, offset));
}

INLINE CODE sampled(const table_shape* shape, sw_const_global_cursor table, int shift,
                    long number) {
  const long keys = (number + 1) << shift;
  const CODE code = code_at(shape, table, (min(keys, shape->length) - 1) * shape->stride);
  return keys <= shape->length ? code : GREATEST_CODE;
}

/// For a key whose first part ties with the value's.
INLINE bool tie_comes_before(const table_shape* shape, const query* own, long key_offset) {
  for (long part = 1; part < shape->parts; ++part) {
    const long offset = part * (long)sizeof(bits_t);
    const CODE key = code_at(shape, own->table, key_offset + offset);
    const CODE value = code_at(shape, own->value, offset);
    if (key != value) return key < value;
  }
  return shape->passes_ties;
}

/// Finds the lowest `bits` of each answer by a binary search of the table itself.
INLINE void bisect(const table_shape* shape, int bits, query* queries) {
  for (long step = 1L << bits >> 1; step > 0; step >>= 1) {
    long tried[ITEMS];
    CODE keys[ITEMS];
    FOR_EACH_ITEM(i) {
      tried[i] = min(queries[i].found + step, shape->length);
      keys[i] = code_at(shape, queries[i].table, (tried[i] - 1) * shape->stride);
    }
    FOR_EACH_ITEM(i) {
      const bool comes_before =
          keys[i] == queries[i].code
              ? tie_comes_before(shape, &queries[i], (tried[i] - 1) * shape->stride)
              : keys[i] < queries[i].code;
      if (comes_before) queries[i].found = tried[i];
    }
  }
}

/// For any shape, and keys of any number of parts.
GROUP_KERNEL search(OUTPUT(indices), walk index_moves, int index_size, INPUT(values),
                    walk value_moves, INPUT(tables), walk table_moves, grid tiles,
                    __global const notes* more, table_shape shape) {
  const tile_origin origin = locate_tile(&tiles, more, get_group_id(0));
  const spot value = first_spot(&value_moves);
  const spot table = first_spot(&table_moves);

  query queries[ITEMS];
  FOR_EACH_ITEM(i) {
    // An item outside the tile repeats the search of its corner.
    const spot at = item_spot(&value_moves, value, i);
    const bool inside = is_inside(at, origin.room, &tiles);
    const long table_offset = inside ? item_spot(&table_moves, table, i).offset : 0;
    queries[i].table = INPUT_AT(tables, origin.offsets[2] + table_offset);
    queries[i].value = INPUT_AT(values, origin.offsets[1] + (inside ? at.offset : 0));
    queries[i].code = code_at(&shape, queries[i].value, 0);
    queries[i].found = 0;
  }
  bisect(&shape, 64 - clz(shape.length), queries);

  const spot target = first_spot(&index_moves);
  FOR_EACH_INSIDE(&index_moves, target, origin.room, &tiles,
                  write_unsigned(OUTPUT_AT(indices, origin.offsets[0] + at.offset), index_size,
                                 queries[i].found))
}

/// The tree holds the samples at the shifts below `top_shift`, from the coarsest to the finest.
/// Each is a level of a static B-tree. A slot past the last is left alone.
INLINE void fill_slot(const table_shape* shape, sw_const_global_cursor table, int top_shift,
                      __global CODE* tree, long slot) {
  long number = slot;
  for (int shift = top_shift - fan_out_bits; shift > 0; shift -= fan_out_bits) {
    const long codes = search_nodes(shape->length, shift) * fan_out;
    if (number < codes) {
      tree[slot] = sampled(shape, table, shift, number);
      return;
    }
    number -= codes;
  }
}

GROUP_KERNEL build_search_tree(INPUT(table), table_shape shape, int top_shift, OUTPUT(tree)) {
  FOR_EACH_ITEM(i) {
    fill_slot(&shape, INPUT_AT(table, 0), top_shift, sw_global_as(CODE, OUTPUT_AT(tree, 0)),
              (long)get_group_id(0) * TILE + striped(i));
  }
}

/// Lays a sample out as a binary tree in breadth-first (Eytzinger) order, from slot 1 on. The codes
/// that one step of many searches meets are then neighbours, and lie in different banks.
INLINE void load_sample(const table_shape* shape, sw_const_global_cursor table, int shift,
                        int depth, __local CODE* sample) {
#pragma unroll 4
  for (uint slot = work_item() + 1; slot < 1U << depth; slot += GROUP) {
    const int level = 31 - clz(slot);
    const uint number = ((2 * slot + 1 - (2U << level)) << (depth - 1 - level)) - 1;
    sample[slot] = sampled(shape, table, shift, number);
  }
}

/// A code comes before an item's value if it is below the item's bound.
INLINE void search_sample(__local const CODE* sample, int depth, const CODE* bounds,
                          query* queries) {
  uint slots[ITEMS];
  FOR_EACH_ITEM(i) slots[i] = 1;
  for (int level = 0; level < depth; ++level) {
    FOR_EACH_ITEM(i) slots[i] = 2 * slots[i] + (sample[slots[i]] < bounds[i]);
  }
  FOR_EACH_ITEM(i) queries[i].found = slots[i] - (1U << depth);
}

INLINE int count_below(search_node codes, CODE bound) {
  return (codes.s0 < bound) + (codes.s1 < bound) + (codes.s2 < bound) + (codes.s3 < bound) +
         (codes.s4 < bound) + (codes.s5 < bound) + (codes.s6 < bound) + (codes.s7 < bound);
}

/// Goes from the sample at `top_shift` down to that at `fan_out_bits`.
INLINE void search_tree(__global const search_node* level, long length, int top_shift,
                        const CODE* bounds, query* queries) {
  for (int shift = top_shift - fan_out_bits; shift > 0; shift -= fan_out_bits) {
    search_node nodes[ITEMS];
    FOR_EACH_ITEM(i) nodes[i] = level[queries[i].found];
    FOR_EACH_ITEM(i) {
      queries[i].found = queries[i].found * fan_out + count_below(nodes[i], bounds[i]);
    }
    level += search_nodes(length, shift);
  }
}

/// A group takes a chunk of one lane's values, which have one part. It keeps the sample at
/// `top_shift`, which has fewer than SLOTS keys, in local memory. The tree may be absent.
GROUP_KERNEL search_long_lanes(OUTPUT(indices), lane_shape lane, INPUT(values), long value_stride,
                               INPUT(tables), grid lanes, __global const notes* more,
                               long chunk_length, uint chunks, table_shape given, int top_shift,
                               INPUT(tree)) {
  __local CODE sample[SLOTS];
  table_shape shape = given;
  shape.parts = 1;
  const tile_origin origin = locate_tile(&lanes, more, get_group_id(0) / chunks);
  const lane_chunk own = chunk_at(get_group_id(0) % chunks, chunk_length, lane.length);
  const sw_const_global_cursor table = INPUT_AT(tables, origin.offsets[2]);
  const int depth = 64 - clz(shape.length >> top_shift);
  const int last_bits = tree_buffer == 0 ? top_shift : fan_out_bits;
  load_sample(&shape, table, top_shift, depth, sample);
  meet();

  FOR_EACH_TILE(start, own) {
    const uint size = tile_size(start, own);
    query queries[ITEMS];
    CODE bounds[ITEMS];
    FOR_EACH_ITEM(i) {
      queries[i].table = table;
      queries[i].value =
          INPUT_AT(values, origin.offsets[1] + (start + source_for(i, size)) * value_stride);
      queries[i].code = code_at(&shape, queries[i].value, 0);
      bounds[i] = queries[i].code + (shape.passes_ties != 0);
    }
    search_sample(sample, depth, bounds, queries);
    if (tree_buffer != 0) {
      search_tree(sw_const_global_as(search_node, INPUT_AT(tree, 0)), shape.length, top_shift,
                  bounds, queries);
    }
    FOR_EACH_ITEM(i) {
      // A bound wraps round if the value passes every code.
      const bool passes_all = bounds[i] < queries[i].code;
      queries[i].found = passes_all ? shape.length : queries[i].found << last_bits;
    }
    bisect(&shape, last_bits, queries);
    FOR_EACH_ITEM(i) {
      if (striped(i) < size) {
        put(OUTPUT_AT(indices, origin.offsets[0]), &lane, start + striped(i), queries[i].found);
      }
    }
  }
}
