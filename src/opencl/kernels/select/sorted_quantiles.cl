// Quantiles of lanes that are in order already. A work-item takes one lane.

#include "opencl/kernels/key_order.clh"
#include "opencl/kernels/map.clh"

typedef struct {
  const order_masks* order;
  long length;
  sw_const_global_cursor keys;
  long stride;
} sorted_lane;

INLINE bits_t code_at(const sorted_lane* lane, long position) {
  return canonical(lane->order, READ(bits_t, lane->keys, position * lane->stride));
}

#include "opencl/kernels/select/sorted_quantile.clh"

INLINE void write_all(sw_global_cursor results, long stride, const quantile_goal* goal,
                      sorted_lane lane) {
  for (uint fraction = 0; fraction < goal->count; ++fraction) {
    write_quantile_of(sw_global_advance(results, fraction * stride), goal, fraction, &lane);
  }
}

GROUP_KERNEL quantiles_of_sorted_lanes(MAP_PARAMETERS, long result_stride, long key_stride,
                                       long length, order_masks order, quantile_goal goal) {
  FOR_EACH_ELEMENT(
      write_all(to, result_stride, &goal, (sorted_lane){&order, length, from, key_stride}))
}
