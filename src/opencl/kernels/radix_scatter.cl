// Moves each chunk's records to where one digit puts them, a tile at a time. `sums` holds the rows
// of `count_digits`, summed down each column.

#include "opencl/kernels/chunks.clh"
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
  /// A record's place in the sorted tile, plus its digit's entry here, is its place in the lane.
  position_t bases[digit_values];
} scatter_storage;

/// How many keys with a digit below `digit` the groups before `group` have.
INLINE position_t counted(__global const position_t* sums, uint group, uint digit) {
  const position_t found = sums[(size_t)(max(group, 1U) - 1) * digit_values + max(digit, 1U) - 1];
  return found * (group > 0 && digit > 0);
}

/// Where the chunk's first key with `digit` goes: after the segment's keys with lower digits, and
/// those with this one in its earlier chunks.
INLINE position_t first_target(const chunk* own, __global const position_t* sums, uint digit) {
  const position_t lower_from_here =
      counted(sums, own->end_group, digit) - counted(sums, own->group, digit);
  const position_t no_higher_before =
      counted(sums, own->group, digit + 1) - counted(sums, own->first_group, digit + 1);
  return own->segment_begin + lower_from_here + no_higher_before;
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
INLINE void read_payloads(const scatter_job* job, PAYLOAD* values, long begin, uint size) {
  const long stride = job->payload_in_stride;
  const sw_const_global_cursor first = sw_const_global_advance(job->payload_in, begin * stride);
  if (job->has_values) {
    FOR_EACH_ITEM(i)
      values[i] = read_payload(first, source_for(i, size) * stride, job->payload_size);
  } else {
    FOR_EACH_ITEM(i) values[i] = begin + striped(i);
  }
}

INLINE void put_payload(const scatter_job* job, position_t target, PAYLOAD value) {
  write_payload(job->payload_out, (long)target * job->payload_out_stride, job->payload_size, value);
}
#endif

#if TILE == 1

INLINE void scatter_tile(const scatter_job* job, long begin, uint size, position_t* targets,
                         __local scatter_storage* storage) {
  const bits_t key = READ(bits_t, job->keys_in, begin * job->keys_in_stride);
  const position_t target = targets[digit_of(job->order, job->digit_shift, key)]++;
  if (target >= job->kept) return;
  if (job->writes_keys) write_key(job, target, key);
#ifdef PAYLOAD
  PAYLOAD value;
  read_payloads(job, &value, begin, 1);
  put_payload(job, target, value);
#endif
}

#else

/// Runs `statement` for each of the work-item's sorted records that is kept, with `value` as its
/// entry in `staged` and `target` as its place in the lane.
#define FOR_EACH_SORTED(type, staged, statement)                               \
  FOR_EACH_ITEM(i) {                                                           \
    const type value = (staged)[item_in(words[i])];                            \
    const position_t target = storage->bases[digit_in(words[i])] + striped(i); \
    if ((striped(i) < size) & (target < job->kept)) statement;                 \
  }

/// Groups the tile by digit on chip, so that neighbouring work-items write neighbouring records.
/// `targets` are where the next key with each of the work-item's digits goes.
INLINE void scatter_tile(const scatter_job* job, long begin, uint size, position_t* targets,
                         __local scatter_storage* storage) {
  __local digit_storage* digits = &storage->tile.digits;
  bits_t keys[ITEMS];
  read_keys(keys, sw_const_global_advance(job->keys_in, begin * job->keys_in_stride),
            job->keys_in_stride, size);
  FOR_EACH_ITEM(i) {
    const uint past_end = striped(i) < size ? 0 : digit_values - 1;
    const uint digit = digit_of(job->order, job->digit_shift, keys[i]) | past_end;
    digits->words[striped_word_slot(i)] = word_of(digit, striped(i));
  }
  meet();
  sort_by_digit(digits, &storage->teams);

  FOR_EACH_OWN_DIGIT(k) {
    const position_t base = targets[k] - count_below(striped(k), digits);
    storage->bases[striped(k)] = base;
    targets[k] = base + count_below(striped(k) + 1, digits);
  }
  uint words[ITEMS];
  FOR_EACH_ITEM(i) words[i] = digits->words[striped_word_slot(i)];
  meet();
  FOR_EACH_ITEM(i) storage->tile.keys[striped(i)] = keys[i];
#ifdef PAYLOAD
  PAYLOAD values[ITEMS];
  read_payloads(job, values, begin, size);
#endif
  meet();
  if (job->writes_keys) FOR_EACH_SORTED(bits_t, storage->tile.keys, write_key(job, target, value))
#ifdef PAYLOAD
  meet();
  FOR_EACH_ITEM(i) storage->tile.payloads[striped(i)] = values[i];
  meet();
  FOR_EACH_SORTED(PAYLOAD, storage->tile.payloads, put_payload(job, target, value))
#endif
}

#endif

GROUP_KERNEL scatter(OUTPUT(keys_out), long keys_out_stride, INPUT(keys_in), long keys_in_stride,
                     OUTPUT(payload_out), long payload_out_stride, INPUT(payload_in),
                     long payload_in_stride, int payload_size, long kept, INPUT(sums),
                     CHUNK_PARAMETERS) {
  __local scatter_storage storage;
  const chunk own = OWN_CHUNK;
  if (own.begin == own.end) return;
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
  __global const position_t* sums = sw_const_global_as(position_t, INPUT_AT(sums, 0));
  position_t targets[digit_values / GROUP];
  FOR_EACH_OWN_DIGIT(k) targets[k] = first_target(&own, sums, striped(k));
  for (long begin = own.begin; begin < (long)own.end; begin += TILE) {
    scatter_tile(&job, begin, min((long)own.end - begin, (long)TILE), targets, &storage);
    NEXT_TILE;
  }
}
