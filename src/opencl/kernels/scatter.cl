// Moves each chunk's records to where one digit puts them, a tile at a time. `sums` holds the
// chunks' counts, summed down each column.

#include "opencl/kernels/chunks.clh"

typedef position_t value_t;
static inline value_t combine(value_t a, value_t b) { return a + b; }
#include "opencl/kernels/digit_sort.clh"

typedef union {
  digit_storage digits;
  bits_t keys[TILE];
#ifdef PAYLOAD
  PAYLOAD payloads[TILE];
#endif
} scatter_storage;

/// How many keys with `digit` the groups before `group` have.
static inline position_t counted(__global const position_t* sums, uint group, uint digit) {
  return group == 0 ? 0 : sums[(size_t)(group - 1) * digit_values + digit];
}

/// Finds where the chunk's first key with each digit goes.
static inline void place_cursors(const chunk* own, __global const position_t* sums,
                                 __local position_t* cursors, __local team_storage* teams) {
  const uint first = work_item() * (digit_values / GROUP);
  position_t below = 0;
  for (uint digit = first; digit < first + digit_values / GROUP; ++digit) {
    const position_t elsewhere = counted(sums, own->first_group, digit);
    cursors[digit] = below + counted(sums, get_group_id(0), digit) - elsewhere;
    below += counted(sums, own->end_group, digit) - elsewhere;
  }
  below = own->segment_begin + scan_team(below, 0, GROUP, teams).before;
  for (uint digit = first; digit < first + digit_values / GROUP; ++digit) cursors[digit] += below;
}

/// Runs `statement` for each of the work-item's sorted records that is kept, with `source` as its
/// number in the tile and `target` as its place in the lane.
#define FOR_EACH_SORTED(statement)                                            \
  FOR_EACH_ITEM(i) {                                                          \
    const uint source = item_in(words[i]);                                    \
    const position_t target = cursors[digit_in(words[i])] + striped(i);       \
    if (striped(i) < size && target < (position_t)kept) statement;            \
  }

/// A null `payload_in` stands for positions, and a null `keys_out` drops the keys.
GROUP_KERNEL scatter(OUTPUT(keys_out), long keys_out_stride, INPUT(keys_in), long keys_in_stride,
                     OUTPUT(payload_out), long payload_out_stride, INPUT(payload_in),
                     long payload_in_stride, int payload_size, long kept, INPUT(sums),
                     CHUNK_PARAMETERS) {
  __local scatter_storage storage;
  __local team_storage teams;
  __local position_t cursors[digit_values];
  __local ushort starts[digit_values + 1];
  const chunk own = OWN_CHUNK;
  place_cursors(&own, sw_const_global_as(position_t, INPUT_AT(sums, 0)), cursors, &teams);
  if (work_item() == 0) starts[digit_values] = TILE;

  for (long begin = own.begin; begin < (long)own.end; begin += TILE) {
    const uint size = min((long)own.end - begin, (long)TILE);
    const sw_const_global_cursor keys_in = INPUT_AT(keys_in, own.lane.offsets[1] + begin * keys_in_stride);
    bits_t keys[ITEMS];
    read_keys(keys, keys_in, keys_in_stride, size);
    FOR_EACH_ITEM(i) {
      const uint digit = striped(i) < size ? digit_of(&order, digit_shift, keys[i]) : digit_values - 1;
      storage.digits.words[padded_slot(striped(i))] = word_of(digit, striped(i));
    }
    meet();
    sort_by_digit(&storage.digits, &teams);

    // From here a digit's cursor, plus a record's place in the sorted tile, is its target.
    FOR_EACH_DIGIT(digit) cursors[digit] -= starts[digit] = count_below(digit, &storage.digits);
    uint words[ITEMS];
    FOR_EACH_ITEM(i) words[i] = storage.digits.words[padded_slot(striped(i))];
#ifdef RELOAD
    read_keys(keys, keys_in, keys_in_stride, size);
#endif
    meet();
    FOR_EACH_ITEM(i) storage.keys[striped(i)] = keys[i];
#ifdef PAYLOAD
    const sw_const_global_cursor payload_in = INPUT_AT(payload_in, own.lane.offsets[3] + (begin + work_item()) * payload_in_stride);
    PAYLOAD values[ITEMS];
    FOR_EACH_ITEM(i) {
      values[i] = begin + striped(i);
      if (payload_in_buffer != 0 && striped(i) < size) values[i] = read_payload(payload_in, i * GROUP * payload_in_stride, payload_size);
    }
#endif
    meet();
    if (keys_out_buffer != 0) {
      const sw_global_cursor keys_out = OUTPUT_AT(keys_out, own.lane.offsets[0]);
      FOR_EACH_SORTED(WRITE(bits_t, keys_out, (long)target * keys_out_stride) = storage.keys[source])
    }
#ifdef PAYLOAD
    meet();
    FOR_EACH_ITEM(i) storage.payloads[striped(i)] = values[i];
    meet();
    const sw_global_cursor payload_out = OUTPUT_AT(payload_out, own.lane.offsets[2]);
    FOR_EACH_SORTED(write_payload(payload_out, (long)target * payload_out_stride, payload_size, storage.payloads[source]))
#endif
    meet();
    FOR_EACH_DIGIT(digit) cursors[digit] += starts[digit + 1];
  }
}
