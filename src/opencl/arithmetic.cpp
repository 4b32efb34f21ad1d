#include "opencl/arithmetic.hpp"

#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>

namespace stridewise::detail::opencl {
namespace {

bool is_extreme(op operation) { return operation == op::min || operation == op::max; }

/// Whether the order in which elements are combined cannot change the result.
bool is_exact(const arithmetic& math) {
  return is_extreme(math.operation) || is_integer(math.accumulator);
}

/// Integers wrap and extremes compare codes, so both are unsigned.
std::string_view number_type(const arithmetic& math) {
  const index_t size = size_of(math.accumulator);
  if (kind_of(math.accumulator) == number_kind::complex) return size == 8 ? "float2" : "double2";
  if (kind_of(math.accumulator) != number_kind::real || is_extreme(math.operation))
    return word_type(size);
  return size == 4 ? "float" : "double";
}

macros operation_macro(const arithmetic& math) {
  if (is_extreme(math.operation)) return macros{}.with("EXTREME");
  if (math.operation == op::sum) return macros{}.with("SUM");
  if (!math.is_scaled()) return macros{}.with("PRODUCT");
  const bool is_float = number_type(math).starts_with("float");
  return macros{}
      .with(is_complex(math.accumulator) ? "COMPLEX_PRODUCT" : "SCALED_PRODUCT")
      .with("REAL", is_float ? "float" : "double")
      .with("BIAS", is_float ? "127" : "1023");
}

macros with_input(const macros& others, const arithmetic& math) {
  if (math.from == dtype::opaque) return others;
  return with_widening(others, "FROM", "WIDEN", math.from, math);
}

macros with_output(const macros& others, const arithmetic& math) {
  if (math.to == dtype::opaque) return others;
  const bool narrows = math.to != math.accumulator;
  const macros typed = others.with("TO", narrows ? word_type(size_of(math.to)) : number_type(math));
  if (!narrows || kind_of(math.to) != number_kind::real) return typed.with("NARROW", "as_is");
  return typed.with("NARROW", is_extreme(math.operation) ? "bits_to_" : "float_to_",
                    name_of(math.to));
}

}  // namespace

macros with_widening(const macros& others, std::string_view type_macro,
                     std::string_view function_macro, dtype stored, const arithmetic& math) {
  const index_t size = size_of(stored);
  const auto with = [&](std::string_view type, const auto&... widen) {
    return others.with(type_macro, type).with(function_macro, widen...);
  };
  if (size == size_of(math.accumulator)) return with(number_type(math), "as_is");
  switch (kind_of(stored)) {
    case number_kind::boolean: return with("uchar", "is_true");
    case number_kind::signed_: return with(word_type(size).substr(1), "as_is");  // Without the "u".
    case number_kind::real:
      if (is_extreme(math.operation)) return with(word_type(size), name_of(stored), "_to_bits");
      return size == 4 ? with("float", "as_is") : with("ushort", name_of(stored), "_to_float");
    default: return with(word_type(size), "as_is");
  }
}

kernel_variant arithmetic_variant(const stream& on, std::string_view file, const char* name,
                                  const arithmetic& math, index_t items) {
  const std::string_view number = number_type(math);
  if (number.starts_with("double") && !on.device().has_doubles) {
    throw limit_error(message("a ", math.operation == op::sum ? "sum" : "product", " of ",
                              name_of(math.accumulator), " needs cl_khr_fp64, which ",
                              on.device().name, " lacks"));
  }
  const index_t size = math.value_size();
  const macros combining =
      operation_macro(math).with("NUMBER", number).with("IS_EXACT", is_exact(math) ? "1" : "0");
  return on.serial_if_faster({file, name, with_output(with_input(combining, math), math), items,
                              padded_bytes(items, size) + team_bytes(size)});
}

index_t serial_chunk(const arithmetic& math) {
  return is_exact(math) ? exact_serial_chunk : rounded_serial_chunk;
}

tiling tiles_along_lanes(const arithmetic_job& job, index_t longest_span, group_shape shape,
                         int other_operand, const operand& third) {
  tiling tiles{job.shape, job.to, job.from, third};
  tiling::axis& lane = tiles.axes()[0];
  lane.extent = longest_span;
  lane.span = std::min(longest_span, std::max(shape.items, shape.tile() / lanes_in_a_crossed_tile));
  fill_tile(tiles, shape, tiling::from, other_operand);
  lane.extent = job.shape.length;
  return tiles;
}

}  // namespace stridewise::detail::opencl
