// Writes a row for each chunk: how many of its keys have each digit or a lower one.

#include "opencl/kernels/chunks.clh"
#include "opencl/kernels/team_sum.clh"

INLINE void write_row(__local const uint* counts, __global position_t* row,
                      __local team_storage* teams) {
  const uint first = work_item() * (digit_values / GROUP);
  const uint end = first + digit_values / GROUP;
  uint sum = 0;
  for (uint digit = first; digit < end; ++digit) sum += counts[digit];
  sum = scan_team(sum, 0, GROUP, teams).before;
  for (uint digit = first; digit < end; ++digit) row[digit] = sum += counts[digit];
}

GROUP_KERNEL count_digits(INPUT(keys), long stride, OUTPUT(counts), CHUNK_PARAMETERS) {
  __local uint counts[digit_values];
  __local team_storage teams;
  const chunk own = OWN_CHUNK;
  FOR_EACH_OWN_DIGIT(k) counts[striped(k)] = 0;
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
  write_row(counts, sw_global_as(position_t, OUTPUT_AT(counts, 0)) + get_group_id(0) * digit_values,
            &teams);
}
