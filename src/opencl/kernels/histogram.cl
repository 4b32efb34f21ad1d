// A `histogram_job`. A group counts its chunk in SLOTS words of local memory, and then adds those
// to the bins. If there are more bins than that, the words are a direct-mapped cache of the bins
// that a sample of the chunk meets first, which are likely to be the frequent ones. Only the other
// bins, for which few work-items contend, are counted in global memory. That is quick while they
// stay in the device's cache, so one launch may count only a window of the bins.

#include "opencl/kernels/indices.clh"
#include "opencl/kernels/lane_chunk.clh"

/// The cache has this many counters, and then as many tags. A tag of 0 marks a free line.
#define LINES (SLOTS / 2)

INLINE uint tag_of(ulong bin) { return bin / LINES + 1; }
/// Spreads bins that are a power of two apart over the lines.
INLINE uint scrambled(uint tag) { return tag * 0x9e3779b1U >> 16; }
INLINE uint line_of(ulong bin) { return ((uint)bin ^ scrambled(tag_of(bin))) % LINES; }
INLINE long bin_in(uint line, uint tag) {
  return (long)(tag - 1) * LINES + (line ^ scrambled(tag)) % LINES;
}

/// A count of 64 bits is two words, since a device may lack atomics of that size. Unless it
/// `may_carry`, the work-item need not wait for the old value.
INLINE void add_to_bin(sw_global_cursor bin, uint count, bool may_carry) {
  __global uint* words = sw_global_as(uint, bin);
  if (!may_carry) {
    atomic_add(&words[0], count);
  } else if (atomic_add(&words[0], count) > UINT_MAX - count) {
    atomic_inc(&words[1]);
  }
}

/// Finds the bins of a tile of `size` indices within the window, or -1. Returns as
/// `find_positions`.
INLINE long read_bins(const index_axis* axis, bin_window window, sw_const_global_cursor first,
                      long stride, uint size, long* bins) {
  WITH_UNSIGNED(axis->type.size,
                FOR_EACH_ITEM(i) bins[i] = READ(unsigned_t, first, source_for(i, size) * stride))
  const long stray = find_positions(axis, bins);
  FOR_EACH_ITEM(i) {
    const ulong bin = bins[i] - window.first;
    bins[i] = bin < (ulong)window.bins && striped(i) < size ? bin : -1;
  }
  return stray;
}

INLINE void claim_lines(const index_axis* axis, bin_window window, sw_const_global_cursor first,
                        long stride, long length, __local uint* tags) {
  const long spacing = max(length / TILE, 1L);
  long bins[ITEMS];
  read_bins(axis, window, first, spacing * stride, min(length, (long)TILE), bins);
  FOR_EACH_ITEM(i) {
    if (bins[i] >= 0) atomic_cmpxchg(&tags[line_of(bins[i])], 0, tag_of(bins[i]));
  }
}

/// `counts` starts at the window.
GROUP_KERNEL histogram(INPUT(indices), lane_shape lane, long chunk_length, OUTPUT(counts),
                       long count_stride, index_axis axis, bin_window window, __global notes* more,
                       possible_fault possible) {
  __local uint counters[SLOTS];
  __local uint* tags = counters + LINES;
  const lane_chunk own = chunk_at(get_group_id(0), chunk_length, lane.length);
  const bool all_fit = window.bins <= SLOTS;
  const bool may_carry = lane.length > UINT_MAX;

  FOR_EACH_SHARED(slot, all_fit ? (uint)window.bins : SLOTS) counters[slot] = 0;
  meet();
  if (!all_fit) {
    claim_lines(&axis, window, INPUT_AT(indices, own.begin * lane.stride), lane.stride,
                own.end - own.begin, tags);
  }
  meet();

  long stray = 0;
  FOR_EACH_TILE(start, own) {
    long bins[ITEMS];
    const long found = read_bins(&axis, window, INPUT_AT(indices, start * lane.stride), lane.stride,
                                 tile_size(start, own), bins);
    if (stray == 0) stray = found;
    FOR_EACH_ITEM(i) {
      if (bins[i] < 0) continue;
      if (all_fit) {
        count_up(&counters[(uint)bins[i]]);
      } else if (tags[line_of(bins[i])] == tag_of(bins[i])) {
        count_up(&counters[line_of(bins[i])]);
      } else {
        add_to_bin(OUTPUT_AT(counts, bins[i] * count_stride), 1, may_carry);
      }
    }
  }
  meet();

  FOR_EACH_SHARED(slot, all_fit ? (uint)window.bins : LINES) {
    if (counters[slot] == 0) continue;
    const long bin = all_fit ? slot : bin_in(slot, tags[slot]);
    add_to_bin(OUTPUT_AT(counts, bin * count_stride), counters[slot], may_carry);
  }
  report_index(&axis, stray, &more->fault, possible);
}
