#include "algorithms/sort/checks.hpp"

#include "algorithms/index_checks.hpp"
#include "core/runtime/overlap.hpp"

#include <stridewise/overlap.hpp>

namespace stridewise::detail {
namespace {

void check_bits(const checker& check, bit_range bits, const argument& keys) {
  if (bits == bit_range{}) return;
  const dtype type = keys.view.dtype();
  if (kind_of(type) != number_kind::unsigned_) {
    check.refuse_type(keys, ", but bits needs unsigned keys");
  }
  const index_t width = 8 * size_of(type);
  const index_t end = bits.end == bit_range::key_width ? width : bits.end;
  if (bits.begin < 0 || bits.begin > end || end > width) {
    check.refuse("bits [", bits.begin, ", ", end, ") is not a range within the ", width,
                 " bits of ", name_of(type));
  }
}

}  // namespace

int check_sort(const backend& device, const sort_call& call) {
  const checker check{call.name, device};
  const argument keys{"keys", call.keys};

  check_keys(check, keys);
  const int axis = layout_of(call.keys).resolve(call.name, call.options.axis);
  check_bits(check, call.options.bits, keys);
  check_segments(check, call.options.segments, call.keys);

  if (call.sorted) {
    const bool in_place =
        distance(layout_of(call.keys).origin, layout_of(*call.sorted).origin) == 0;
    const argument sorted{in_place ? "keys" : "sorted", *call.sorted};
    check.same_shape({"sorted", *call.sorted}, keys);
    check.same_format({"sorted", *call.sorted}, keys);
    check.output(sorted);
  }
  if (call.indices) {
    const argument indices{"indices", *call.indices};
    check.same_shape(indices, keys);
    check_indices(check, *call.indices, call.keys.extent(axis));
    if (call.sorted) check.disjoint({"sorted", *call.sorted}, indices);
  }
  if (call.values) {
    const argument values{"values", *call.values};
    check.same_leading_shape(values, keys);
    check.output(values);
    if (overlap(call.keys, *call.values) && !keys_lie_inside(call.keys, *call.values)) {
      check.refuse("keys and values overlap, but each key does not lie inside its own value");
    }
  }
  return axis;
}

void check_keys(const checker& check, const argument& keys) {
  if (!is_key(keys.view.dtype())) {
    check.refuse_type(keys, " but must be a bool or a number");
  }
  check.input(keys);
}

void check_indices(const checker& check, const any_view& indices, index_t length) {
  const dtype type = indices.dtype();
  if (!is_index(type)) {
    check.refuse_type({"indices", indices}, " but must be a 32- or 64-bit integer");
  }
  const int bits = type == dtype::int32 ? 31 : 32;
  if (size_of(type) == 4 && length > index_t{1} << bits) {
    check.refuse("indices of type ", name_of(type), " cannot number a lane of ", length,
                 " keys; use 64-bit indices");
  }
  check.output({"indices", indices});
}

void check_segments(const checker& check, const std::optional<any_const_view>& segments,
                    const any_const_view& keys) {
  if (!segments) return;
  if (keys.rank() != 1) {
    check.refuse("segments needs keys of rank 1, but keys has shape ",
                 describe_shape(layout_of(keys)));
  }
  check_offsets(check, *segments);
}

}  // namespace stridewise::detail
