#include "core/checks.hpp"
#include "core/lanes.hpp"
#include "core/overlap.hpp"
#include "core/sort_plan.hpp"

#include <stridewise/sort.hpp>

namespace stridewise::detail {
namespace {

void check_bits(const checker& check, bit_range bits, dtype type) {
  if (bits == bit_range{}) return;
  if (kind_of(type) != number_kind::unsigned_) {
    check.refuse("bits needs unsigned keys, but keys has type ", name_of(type));
  }
  const index_t width = 8 * size_of(type);
  const index_t end = bits.end == bit_range::key_width ? width : bits.end;
  if (bits.begin < 0 || bits.begin > end || end > width) {
    check.refuse("bits [", bits.begin, ", ", end, ") is not a range within the ", width,
                 " bits of ", name_of(type));
  }
}

void check_indices(const checker& check, dtype type, index_t length) {
  if (!is_index(type)) {
    check.refuse("indices has type ", name_of(type), " but must be a 32- or 64-bit integer");
  }
  const int bits = type == dtype::int32 ? 31 : 32;
  if (size_of(type) == 4 && length > index_t{1} << bits) {
    check.refuse("indices of type ", name_of(type), " cannot number a lane of ", length,
                 " keys; use 64-bit indices");
  }
}

/// Whether each key lies inside one of the values that move with it.
bool keys_lie_inside(const any_const_view& keys, const any_view& values) {
  if (values.empty()) return false;
  // Of the trailing axes, keep the one position that could hold the key.
  any_view holder = fold_trailing_axes(values, keys.rank());
  if (holder.rank() == keys.rank()) return lies_inside(keys, holder);
  for (index_t i = 0; i < holder.extent(keys.rank()); ++i) {
    if (keys_lie_inside(keys, holder.at(keys.rank(), i))) return true;
  }
  return false;
}

}  // namespace

int check_sort(const backend& device, const sort_call& call) {
  const checker check{call.name, device};
  const argument keys{"keys", call.keys};

  if (!is_key(call.keys.dtype())) {
    check.refuse("keys has type ", describe(call.keys.format()),
                 " but must be a bool, an integer or a real number");
  }
  const int axis = layout_of(call.keys).resolve(call.name, call.options.axis);
  check_bits(check, call.options.bits, call.keys.dtype());
  check.input(keys);

  if (call.sorted) {
    const bool in_place = call.sorted->data() == call.keys.data();
    const argument sorted{in_place ? "keys" : "sorted", *call.sorted};
    check.same_shape({"sorted", *call.sorted}, keys);
    check.same_format({"sorted", *call.sorted}, keys);
    check.output(sorted);
  }
  if (call.indices) {
    const argument indices{"indices", *call.indices};
    check.same_shape(indices, keys);
    check_indices(check, call.indices->dtype(), call.keys.extent(axis));
    check.output(indices);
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

void sort(queue& q, const sort_call& call) {
  backend& device = *backend_of(q);
  const int axis = check_sort(device, call);
  if (call.keys.empty()) return;
  const sort_plan plan{device, call, axis};
  const allocation scratch = borrow_scratch(call.name, device, plan.scratch_bytes());
  plan.run(scratch.start);
}

}  // namespace stridewise::detail
