// The first half of a pass over lanes that groups share: each adds its chunk's tally to the lane's.

#include "opencl/kernels/select/search.clh"

/// Two 32-bit atomics suffice, since nothing reads the total before the kernel ends. Only a lane so
/// long that it `may_carry` waits for the first.
INLINE void add_to(__global ulong* total, uint count, bool may_carry) {
  __global uint* low = (__global uint*)total;
  if (count == 0) return;
  if (!may_carry) {
    atomic_add(low, count);
  } else if (atomic_add(low, count) > UINT_MAX - count) {
    atomic_inc(low + 1);
  }
}

GROUP_KERNEL count_bins(SEARCH_PARAMETERS) {
  __local search_storage storage;
  __global shared_search* search = SEARCH_OF(OWN_LANE);
  const candidates own = OWN_CANDIDATES;
  FOR_EACH_SHARED(p, plan.places) storage.places[p] = search->places[p];
  const binning cut = list_ranges(&plan, &storage);
  count_chunk(&own, cut, &storage);

  __local const range_tally* tally = &storage.tally;
  const bool may_carry = plan.length > UINT_MAX;
  FOR_EACH_SHARED(bin, cut.bins) {
    add_to(&counts_of(search)[bin], tally->counts[bin_slot(bin)], may_carry);
  }
  FOR_EACH_SHARED(word, mark_words) {
    if (tally->marks[word] != 0) atomic_or(&search->marks[word], tally->marks[word]);
  }
  if (work_item() == 0) add_to(&search->nans, tally->nans, may_carry);
}
