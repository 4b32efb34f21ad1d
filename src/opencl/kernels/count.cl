// Writes a row for each chunk: how many of its keys have each digit.

#include "opencl/kernels/chunks.clh"

GROUP_KERNEL count_digits(INPUT(keys), long stride, OUTPUT(counts), CHUNK_PARAMETERS) {
  __local uint counts[digit_values];
  const chunk own = OWN_CHUNK;
  FOR_EACH_DIGIT(digit) counts[digit] = 0;
  meet();
  for (long begin = own.begin; begin < (long)own.end; begin += TILE) {
    const uint size = min((long)own.end - begin, (long)TILE);
    bits_t keys[ITEMS];
    read_keys(keys, INPUT_AT(keys, own.lane.offsets[1] + begin * stride), stride, size);
    FOR_EACH_ITEM(i) {
      if (striped(i) < size) count_up(&counts[digit_of(&order, digit_shift, keys[i])]);
    }
  }
  meet();
  __global position_t* row = sw_global_as(position_t, OUTPUT_AT(counts, 0)) + get_group_id(0) * digit_values;
  FOR_EACH_DIGIT(digit) row[digit] = counts[digit];
}
