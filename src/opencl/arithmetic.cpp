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
std::string value_type(const arithmetic& math) {
  const index_t size = size_of(math.accumulator);
  if (kind_of(math.accumulator) == number_kind::complex) return size == 8 ? "float2" : "double2";
  if (kind_of(math.accumulator) != number_kind::real || is_extreme(math.operation))
    return word_type(size);
  return size == 4 ? "float" : "double";
}

std::string operation_of(const arithmetic& math) {
  if (is_extreme(math.operation)) return "EXTREME";
  if (math.operation == op::sum) return "SUM";
  if (kind_of(math.accumulator) != number_kind::complex) return "PRODUCT";
  return message("COMPLEX_PRODUCT=",
                 math.accumulator == dtype::complex64 ? "sw_cfloat" : "sw_cdouble");
}

std::string input_defines(const arithmetic& math) {
  const index_t size = size_of(math.from);
  const auto defines = [](const std::string& type, const std::string& widen) {
    return message(" -DFROM=", type, " -DWIDEN=", widen);
  };
  if (size == size_of(math.accumulator)) return defines(value_type(math), "as_is");
  switch (kind_of(math.from)) {
    case number_kind::boolean: return defines("uchar", "is_true");
    case number_kind::signed_: return defines(word_type(size) + 1, "as_is");  // Without the "u".
    case number_kind::real:
      return defines("ushort", message(name_of(math.from),
                                       is_extreme(math.operation) ? "_to_bits" : "_to_float"));
    default: return defines(word_type(size), "as_is");
  }
}

std::string output_defines(const arithmetic& math) {
  const bool narrows = math.to != math.accumulator;
  const bool rounds = narrows && kind_of(math.to) == number_kind::real;
  return message(
      " -DTO=", narrows ? word_type(size_of(math.to)) : value_type(math), " -DNARROW=",
      rounds ? message(is_extreme(math.operation) ? "bits_to_" : "float_to_", name_of(math.to))
             : "as_is");
}

}  // namespace

kernel_recipe arithmetic_recipe(const stream& on, std::string_view file, const char* name,
                                const arithmetic& math, index_t items) {
  const std::string value = value_type(math);
  if (value.starts_with("double") && !on.device().has_doubles) {
    throw limit_error(message("a ", math.operation == op::sum ? "sum" : "product", " of ",
                              name_of(math.accumulator), " needs cl_khr_fp64, which ",
                              on.device().name, " lacks"));
  }
  const index_t size = size_of(math.accumulator);
  return on.serial_if_faster(
      {file, name,
       message(" -D", operation_of(math), " -DVALUE=", value, " -DIS_EXACT=", int{is_exact(math)},
               input_defines(math), output_defines(math)),
       items, padded_bytes(items, size) + team_bytes(size)});
}

index_t serial_piece(const arithmetic& math) {
  return is_exact(math) ? exact_serial_piece : rounded_serial_piece;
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
