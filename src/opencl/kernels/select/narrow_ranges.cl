// Starts the search of lanes that groups share, and ends each pass. A group takes one lane.

#include "opencl/kernels/select/goal.clh"

INLINE void clear_tally(__global shared_search* search, uint bins) {
  FOR_EACH_SHARED(bin, bins) counts_of(search)[bin] = 0;
  FOR_EACH_SHARED(word, mark_words) search->marks[word] = 0;
  if (work_item() == 0) search->nans = 0;
}

INLINE void load_tally(__local range_tally* tally, __global shared_search* search, uint bins) {
#pragma unroll 16
  FOR_EACH_SHARED(bin, bins) tally->counts[bin_slot(bin)] = counts_of(search)[bin];
#pragma unroll 2
  FOR_EACH_SHARED(word, mark_words) tally->marks[word] = search->marks[word];
  if (work_item() == 0) tally->nans = search->nans;
}

GROUP_KERNEL start_searches(OUTPUT(searches), search_plan plan) {
  __global shared_search* search = SEARCH_OF(get_group_id(0));
  FOR_EACH_SHARED(p, plan.places) search->places[p] = unknown_place();
  clear_tally(search, 1 << plan.bin_bits);
}

GROUP_KERNEL narrow_ranges(OUTPUT(searches), search_plan plan, goal_t goal, int is_first) {
  __local search_storage storage;
  __global shared_search* search = SEARCH_OF(get_group_id(0));
  load_tally(&storage.tally, search, 1 << plan.bin_bits);
  FOR_EACH_SHARED(p, plan.places) storage.places[p] = search->places[p];
  const binning cut = list_ranges(&plan, &storage);
  clear_tally(search, cut.bins);
  narrow_places(&goal, &plan, cut, is_first, &storage);
  FOR_EACH_SHARED(p, plan.places) search->places[p] = storage.places[p];
}
