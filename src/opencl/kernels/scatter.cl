// Moves each chunk's records to where one digit puts them, a tile at a time. `sums` holds the
// chunks' counts, summed down each column.

#include "opencl/kernels/chunks.clh"

typedef position_t value_t;
INLINE value_t combine(value_t a, value_t b) { return a + b; }
#include "opencl/kernels/digit_sort.clh"

typedef struct {
  union {
    digit_storage digits;
    bits_t keys[TILE];
#ifdef PAYLOAD
    PAYLOAD payloads[TILE];
#endif
  } tile;
  team_storage teams;
  ushort starts[digit_values];  ///< Of each digit in the sorted tile.
} scatter_storage;

/// How many keys with `digit` the groups before `group` have.
INLINE position_t counted(__global const position_t* sums, uint group, uint digit) {
  return group == 0 ? 0 : sums[(size_t)(group - 1) * digit_values + digit];
}

/// Finds where the chunk's first key with each digit goes.
INLINE void place_cursors(const chunk* own, __global const position_t* sums,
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

/// Cursors at the start of the chunk's lane.
typedef struct {
  sw_const_global_cursor keys_in, payload_in;
  sw_global_cursor keys_out, payload_out;
  long keys_in_stride, payload_in_stride, keys_out_stride, payload_out_stride;
  bool writes_keys;
  bool has_values;  ///< Else the payload is a key's position.
  int payload_size;
  position_t kept;
  const order_masks* order;
  int digit_shift;
} scatter_job;

INLINE void write_key(const scatter_job* job, position_t target, bits_t key) {
  WRITE(bits_t, job->keys_out, (long)target * job->keys_out_stride) = key;
}

#ifdef PAYLOAD
INLINE PAYLOAD payload_at(const scatter_job* job, long position) {
  if (!job->has_values) return position;
  return read_payload(job->payload_in, position * job->payload_in_stride, job->payload_size);
}

INLINE void put_payload(const scatter_job* job, position_t target, PAYLOAD value) {
  write_payload(job->payload_out, (long)target * job->payload_out_stride, job->payload_size, value);
}
#endif

#if TILE == 1

INLINE void scatter_tile(const scatter_job* job, long begin, uint size, __local position_t* cursors,
                         __local scatter_storage* storage) {
  const bits_t key = READ(bits_t, job->keys_in, begin * job->keys_in_stride);
  const position_t target = cursors[digit_of(job->order, job->digit_shift, key)]++;
  if (target >= job->kept) return;
  if (job->writes_keys) write_key(job, target, key);
#ifdef PAYLOAD
  put_payload(job, target, payload_at(job, begin));
#endif
}

#else

/// Runs `statement` for each of the work-item's sorted records that is kept, with `source` as its
/// number in the tile and `target` as its place in the lane.
#define FOR_EACH_SORTED(statement)                                            \
  FOR_EACH_ITEM(i) {                                                          \
    const uint source = item_in(words[i]);                                    \
    const position_t target = cursors[digit_in(words[i])] + striped(i);       \
    if (striped(i) < size && target < job->kept) statement;                   \
  }

/// Groups the tile by digit on chip, so that neighbouring work-items write neighbouring records.
INLINE void scatter_tile(const scatter_job* job, long begin, uint size, __local position_t* cursors,
                         __local scatter_storage* storage) {
  const sw_const_global_cursor keys_in = sw_const_global_advance(job->keys_in, begin * job->keys_in_stride);
  bits_t keys[ITEMS];
  read_keys(keys, keys_in, job->keys_in_stride, size);
  FOR_EACH_ITEM(i) {
    const uint digit = striped(i) < size ? digit_of(job->order, job->digit_shift, keys[i]) : digit_values - 1;
    storage->tile.digits.words[padded_slot(striped(i))] = word_of(digit, striped(i));
  }
  meet();
  sort_by_digit(&storage->tile.digits, &storage->teams);

  // From here a digit's cursor, plus a record's place in the sorted tile, is its target.
  FOR_EACH_DIGIT(digit) {
    storage->starts[digit] = count_below(digit, &storage->tile.digits);
    cursors[digit] -= storage->starts[digit];
  }
  uint words[ITEMS];
  FOR_EACH_ITEM(i) words[i] = storage->tile.digits.words[padded_slot(striped(i))];
#ifdef RELOAD
  read_keys(keys, keys_in, job->keys_in_stride, size);
#endif
  meet();
  FOR_EACH_ITEM(i) storage->tile.keys[striped(i)] = keys[i];
#ifdef PAYLOAD
  PAYLOAD values[ITEMS];
  FOR_EACH_ITEM(i) values[i] = striped(i) < size ? payload_at(job, begin + striped(i)) : 0;
#endif
  meet();
  if (job->writes_keys) FOR_EACH_SORTED(write_key(job, target, storage->tile.keys[source]))
#ifdef PAYLOAD
  meet();
  FOR_EACH_ITEM(i) storage->tile.payloads[striped(i)] = values[i];
  meet();
  FOR_EACH_SORTED(put_payload(job, target, storage->tile.payloads[source]))
#endif
  meet();
  FOR_EACH_DIGIT(digit) cursors[digit] += digit + 1 < digit_values ? storage->starts[digit + 1] : TILE;
}

#endif

GROUP_KERNEL scatter(OUTPUT(keys_out), long keys_out_stride, INPUT(keys_in), long keys_in_stride,
                     OUTPUT(payload_out), long payload_out_stride, INPUT(payload_in),
                     long payload_in_stride, int payload_size, long kept, INPUT(sums),
                     CHUNK_PARAMETERS) {
  __local scatter_storage storage;
  __local position_t cursors[digit_values];
  const chunk own = OWN_CHUNK;
  const scatter_job job = {.keys_in = INPUT_AT(keys_in, own.lane.offsets[1]),
                           .payload_in = INPUT_AT(payload_in, own.lane.offsets[3]),
                           .keys_out = OUTPUT_AT(keys_out, own.lane.offsets[0]),
                           .payload_out = OUTPUT_AT(payload_out, own.lane.offsets[2]),
                           .keys_in_stride = keys_in_stride,
                           .payload_in_stride = payload_in_stride,
                           .keys_out_stride = keys_out_stride,
                           .payload_out_stride = payload_out_stride,
                           .writes_keys = keys_out_buffer != 0,
                           .has_values = payload_in_buffer != 0,
                           .payload_size = payload_size,
                           .kept = kept,
                           .order = &order,
                           .digit_shift = digit_shift};
  place_cursors(&own, sw_const_global_as(position_t, INPUT_AT(sums, 0)), cursors, &storage.teams);
  for (long begin = own.begin; begin < (long)own.end; begin += TILE) {
    scatter_tile(&job, begin, min((long)own.end - begin, (long)TILE), cursors, &storage);
  }
}
