#include <stridewise.clh>

// An order is packed: a one-byte number of lines, then a two-byte count and a price for each line.
__kernel void total_orders(sw_range1 range, __global const void* file,
                           SW_VIEW(const long, 1, starts), SW_VIEW(float, 1, totals)) {
  long order[1];
  if (!SW_FOLDED_INDEX(range, order)) return;

  sw_const_global_cursor cursor = sw_const_global_at(file, SW_AT(const long, starts, order));
  const int lines = sw_const_global_load_uchar(cursor);
  cursor = sw_const_global_advance(cursor, 1);

  float total = 0;
  for (int line = 0; line < lines; ++line) {
    const ushort count = sw_const_global_load_ushort(cursor);
    const float price = sw_const_global_load_float(sw_const_global_advance(cursor, 2));
    total += count * price;
    cursor = sw_const_global_advance(cursor, 6);
  }
  SW_AT(float, totals, order) = total;
}
