// The work of a segmented reduction or scan that depends on the offsets alone.

#include "opencl/kernels/offsets.clh"

/// Sets the bit of `heads` at each offset, and `*failed` if any is bad. Both start as zeros. A
/// work-item takes neighbouring offsets, so that one atomic operation serves several.
GROUP_KERNEL mark_heads(OFFSET_PARAMETERS, long length, OUTPUT(failed), OUTPUT(heads)) {
  const segment_offsets offsets = OFFSETS;
  __global uint* words = sw_global_as(uint, OUTPUT_AT(heads, 0));
  const long first = (long)get_group_id(0) * TILE + work_item() * ITEMS;
  if (first > segments) return;

  long own[ITEMS + 1];  // Past the end they repeat the last.
  own[0] = offset_before(&offsets, first);
  FOR_EACH_ITEM(i) own[i + 1] = offset_at(&offsets, min(first + i, segments));
  bool found = false;
  FOR_EACH_ITEM(i) found |= is_bad_range(own[i], own[i + 1], length);
  if (found) {
    atomic_or(sw_global_as(int, OUTPUT_AT(failed, 0)), 1);
    return;
  }

  uint bits = 0;
  FOR_EACH_ITEM(i) {
    const ulong head = own[i + 1];
    if (head < length) bits |= 1U << head % 32;
    const bool ends_word = i + 1 == ITEMS || (ulong)own[i + 2] / 32 != head / 32;
    if (ends_word && bits != 0) {
      atomic_or(&words[head / 32], bits);
      bits = 0;
    }
  }
}

/// For one group.
GROUP_KERNEL report_bad_offset(OFFSET_PARAMETERS, long length, INPUT(failed), __global notes* more,
                               possible_fault possible) {
  __local long firsts[GROUP];
  const segment_offsets offsets = OFFSETS;
  const bool failed = READ(int, INPUT_AT(failed, 0), 0) != 0;
  report_offset(&offsets, length, failed, firsts, &more->fault, possible);
}
