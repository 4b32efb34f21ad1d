// A record has a slot of 64 bytes for each type. Work-item m loads each value from byte m of its
// slot, and stores it at byte 47 - m.

#define SLOT_BYTES 64
#define RECORD_BYTES (13 * SLOT_BYTES)

#define MOVE(reader, writer, type)                       \
  writer##_store_##type(to, reader##_load_##type(from)); \
  from = reader##_advance(from, SLOT_BYTES);             \
  to = writer##_advance(to, SLOT_BYTES);

#ifdef cl_khr_fp64
#define MOVE_DOUBLES(reader, writer) MOVE(reader, writer, double) MOVE(reader, writer, cdouble)
#else
#define MOVE_DOUBLES(reader, writer)
#endif

// clang-format off
#define MOVE_ALL(reader, source, writer, target) {                          \
    reader##_cursor from = reader##_at(source, get_global_id(0));           \
    writer##_cursor to = writer##_at(target, 47 - get_global_id(0));        \
    MOVE(reader, writer, char)   MOVE(reader, writer, uchar)                \
    MOVE(reader, writer, short)  MOVE(reader, writer, ushort)               \
    MOVE(reader, writer, int)    MOVE(reader, writer, uint)                 \
    MOVE(reader, writer, long)   MOVE(reader, writer, ulong)                \
    MOVE(reader, writer, half)   MOVE(reader, writer, float)                \
    MOVE(reader, writer, cfloat) MOVE_DOUBLES(reader, writer)               \
  }
// clang-format on

/// Moves values within `record`, which starts as a copy of `input` and ends in `output`.
#define MOVE_WITHIN(space, record)                             \
  for (int i = 0; i < RECORD_BYTES; ++i) record[i] = input[i]; \
  if (through_const) {                                         \
    MOVE_ALL(sw_const_##space, record, sw_##space, record)     \
  } else {                                                     \
    MOVE_ALL(sw_##space, record, sw_##space, record)           \
  }                                                            \
  for (int i = 0; i < RECORD_BYTES; ++i) output[get_global_id(0) * RECORD_BYTES + i] = record[i];

__kernel void move_global(__global const uchar* input, __global uchar* output, int through_const) {
  __global uchar* record = output + get_global_id(0) * RECORD_BYTES;
  MOVE_WITHIN(global, record)
}

/// For groups of 1.
__kernel void move_local(__global const uchar* input, __global uchar* output, int through_const) {
  __local uchar record[RECORD_BYTES] __attribute__((aligned(16)));
  MOVE_WITHIN(local, record)
}

__kernel void move_private(__global const uchar* input, __global uchar* output, int through_const) {
  uchar record[RECORD_BYTES] __attribute__((aligned(16)));
  MOVE_WITHIN(private, record)
}

__kernel void move_constant(__constant uchar* input, __global uchar* output, int through_const) {
  __global uchar* record = output + get_global_id(0) * RECORD_BYTES;
  for (int i = 0; i < RECORD_BYTES; ++i) record[i] = input[i];
  MOVE_ALL(sw_constant, input, sw_global, record)
}

__kernel void walk(__global int* numbers, __constant int* table, __local int* tile) {
  const sw_global_cursor third = sw_global_at(numbers, 8);
  const sw_global_cursor first = sw_global_advance(third, -8);
  int own[2];
  *sw_private_as(int, sw_private_at(own, 4)) = *sw_constant_as(int, sw_constant_at(table, 4));
  *sw_local_as(int, sw_local_at(tile, 4)) =
      sw_const_private_as(int, sw_private_to_const(sw_private_at(own, 0)))[1];
  *sw_global_as(int, first) = sw_const_local_as(int, sw_local_to_const(sw_local_at(tile, 0)))[1];
  numbers[1] = sw_global_distance(third, first);
  numbers[2] = *sw_const_global_as(int, sw_global_to_const(first)) + 1;

  const sw_global_cursor last = sw_global_advance(third, 4);
  sw_global_store_int(last, 0);
  sw_global_store_short(last, -2);
  sw_global_store_int(last, sw_global_load_int(last) + sw_global_load_char(last));
}

__kernel void from_halves(__global const void* halves, __global float* floats) {
  const size_t i = get_global_id(0);
  floats[i] = sw_const_global_load_half(sw_const_global_at(halves, 2 * i));
}

__kernel void to_halves(__global const float* floats, __global void* halves) {
  const size_t i = get_global_id(0);
  sw_global_store_half(sw_global_at(halves, 2 * i), floats[i]);
}
