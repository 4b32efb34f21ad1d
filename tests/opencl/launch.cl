__kernel void add(SW_VIEW(int, 1, to), int amount) { SW_AT1(int, to, get_global_id(0)) += amount; }

__kernel void copy_matrix(SW_VIEW(const int, 2, from), SW_VIEW(int, 2, to)) {
  const long i = get_global_id(1), j = get_global_id(0);
  SW_AT2(int, to, i, j) = SW_AT2(const int, from, i, j);
}

static int read_cell(SW_VIEW(const int, 3, cube), long i, long j, long k) {
  return SW_AT3(const int, cube, i, j, k);
}

__kernel void flatten_cube(SW_VIEW(int, 3, cube), __global int* to) {
  const long i = get_global_id(2), j = get_global_id(1), k = get_global_id(0);
  to[(i * SW_EXTENT(cube, 1) + j) * SW_EXTENT(cube, 2) + k] = read_cell(SW_PASS(cube), i, j, k);
}

__kernel void describe(SW_VIEW(const void, 2, matrix), __global long* facts) {
  facts[0] = SW_RANK(matrix);
  facts[1] = SW_SIZE(matrix);
  facts[2] = SW_EXTENT(matrix, 0);
  facts[3] = SW_BYTE_STRIDE(matrix, 1);
  facts[4] = matrix_layout.byte_offset;
  facts[5] = matrix_buffer == 0;
}

__kernel void scale_packed(SW_VIEW(float, 1, numbers), SW_VIEW(const float, 0, factor)) {
  const long i = get_global_id(0);
  const float number = sw_const_global_load_float(SW_CONST_CURSOR1(numbers, i));
  sw_global_store_float(SW_CURSOR1(numbers, i), number * SW_AT0(const float, factor));
}

__kernel void copy_or_zero(__global const int* from, __global int* to) {
  to[get_global_id(0)] = from ? from[get_global_id(0)] : 0;
}

typedef struct {
  int first;
  int second;
} pair;

__kernel void take_values(__global float* to, char narrow, ulong wide, sw_cfloat z, float4 vector,
                          pair both) {
  to[0] = narrow;
  to[1] = wide >> 40;
  to[2] = z.imag;
  to[3] = vector.w;
  to[4] = both.second;
}

__kernel void reverse_groups(__global int* numbers, __local int* tile) {
  tile[get_local_id(0)] = numbers[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  numbers[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

__kernel void own_local_memory(__global int* numbers, __local int* first, __local int* second) {
  __local int own[256];
  const size_t i = get_local_id(0);
  own[i] = first[i] = second[i] = numbers[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  numbers[i] = own[numbers[i]] + first[0] + second[0];
}

__kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed_group(__global int* group) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;
  for (int d = 0; d < 3; ++d) group[d] = get_local_size(d);
}

/// Adds each element's position in row-major order, and 1, so that a second visit shows.
#define NUMBER(name, rank)                                                                \
  __kernel void name(sw_range##rank range, SW_VIEW(int, rank, to)) {                      \
    long index[rank];                                                                     \
    if (SW_FOLDED_INDEX(range, index)) SW_AT(int, to, index) += sw_folded_position() + 1; \
  }

NUMBER(number_1, 1)
NUMBER(number_2, 2)
NUMBER(number_5, 5)
NUMBER(number_32, 32)

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void fixed_fold(sw_range1 range,
                                                                        __global int* groups) {
  long index[1];
  if (SW_FOLDED_INDEX(range, index)) groups[index[0]] = get_group_id(0);
}
