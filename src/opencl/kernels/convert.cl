// A `convert_step`.

#include "opencl/kernels/double_bits.clh"
#include "opencl/kernels/map.clh"
#include "opencl/kernels/short_floats.clh"

INLINE ulong from_real(uint stored, int format, int to_size) {
  const uint bits = format == float16_format    ? float16_to_bits(stored)
                    : format == bfloat16_format ? bfloat16_to_bits(stored)
                                                : stored;
  return to_size == 4 ? bits : float32_to_bits(bits);
}

INLINE ulong converted(ulong stored, int format, integer_type type, int to_size, bool to_real) {
  if (format > truth_format) return from_real(stored, format, to_size);
  const long number = format == truth_format ? stored != 0 : widened(stored, type);
  if (!to_real) return number;
  if (to_size == 4) return as_uint((float)(int)number);
  const bool is_negative = type.is_signed && number < 0;
  return bits_of_double(is_negative, is_negative ? -(ulong)number : number, 0);
}

GROUP_KERNEL convert(MAP_PARAMETERS, int format, integer_type type, int to_size, int to_real) {
  FOR_EACH_ELEMENT(write_unsigned(
      to, to_size, converted(read_unsigned(from, type.size), format, type, to_size, to_real)))
}
