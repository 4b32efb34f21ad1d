ulong hash(ulong x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

__kernel void generate(sw_range1 range, __global ushort* keys, __global uchar* eras) {
  long i[1];
  if (!SW_FOLDED_INDEX(range, i)) return;
  keys[*i] = hash(*i);
  eras[*i] = *i >> 25;
}

/// Adds up a hash of each record, which no reordering changes, and the records out of order.
__kernel void inspect(sw_range1 range, SW_VIEW(const ushort, 1, keys), __global const uchar* eras,
                      SW_VIEW(ulong, 2, findings)) {
  long own[1];
  if (!SW_FOLDED_INDEX(range, own)) return;
  ulong checksum = 0;
  ulong descents = 0;
  for (long i = *own; i < SW_SIZE(keys); i += range.extents[0]) {
    const long before = max(i - 1, 0L);
    const uint record = SW_AT1(const ushort, keys, i) << 8 | eras[i];
    checksum += hash(record);
    descents += (SW_AT1(const ushort, keys, before) << 8 | eras[before]) > record;
  }
  SW_AT2(ulong, findings, 0, *own) = checksum;
  SW_AT2(ulong, findings, 1, *own) = descents;
}
