// Quantiles from a radix select. A group takes one lane.

#include "opencl/kernels/select/goal.clh"

GROUP_KERNEL quantiles_of_long_lanes(SEARCH_PARAMETERS, quantile_goal goal, OUTPUT(results),
                                     long result_stride) {
  __local search_storage storage;
  const uint lane = get_group_id(0);
  const tile_origin origin = locate_tile(&lanes, more, lane);
  const candidates own = {&plan, &order, INPUT_AT(keys, origin.offsets[keys_operand]),
                          .end = plan.length};
  find_places(&goal, &own, SEARCH_OF(lane), &storage);

  const long count = counted(&goal, plan.length, storage.places[0].nans);
  FOR_EACH_SHARED(fraction, goal.count) {
    const sw_global_cursor result =
        OUTPUT_AT(results, origin.offsets[values_operand] + fraction * result_stride);
    if (count == 0) {
      write_nan(result, &goal);
    } else {
      write_quantile(result, &goal, &order, storage.places[2 * fraction].low,
                     storage.places[2 * fraction + 1].low, place_of(&goal, fraction, count).weight);
    }
  }
}
