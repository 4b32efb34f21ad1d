// A `pack_step` for codes of the type BITS.

#include "opencl/kernels/key_order.clh"
#include "opencl/kernels/map.clh"

enum { only, first_of_two, second_of_two };

INLINE bits_t code_at(sw_const_global_cursor key, const order_masks* order) {
  return canonical(order, read_bytes(key, sizeof(bits_t)));
}

INLINE bits_t code_of(sw_const_global_cursor key, const order_masks* order, int choice,
                      bool nans_last) {
  const bits_t real = code_at(key, order);
  if (choice == only) return real;

  const bits_t imag = code_at(sw_const_global_advance(key, sizeof(bits_t)), order);
  const bits_t nan_code = nans_last ? order->highest : order->lowest;
  const bool first = choice == first_of_two;
  if (real == nan_code) return first ? (bits_t)(nans_last ? nan_code + 1 : nan_code - 1) : imag;
  if (imag == nan_code) return first ? nan_code : real;
  return first ? real : imag;
}

INLINE void put_field(sw_global_cursor word, int size, int shift, ulong code) {
  const ulong below = shift == 0 ? 0 : read_unsigned(sw_global_to_const(word), size);
  write_unsigned(word, size, below | code << shift);
}

GROUP_KERNEL pack(MAP_PARAMETERS, order_masks order, int choice, int nans_last, int word_size,
                  int shift) {
  FOR_EACH_ELEMENT(put_field(to, word_size, shift, code_of(from, &order, choice, nans_last)))
}
