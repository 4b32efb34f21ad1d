// The functions of _sorts.py, with the same arguments.

#include "call.hpp"
#include "options.hpp"
#include "reordering.hpp"
#include "results.hpp"

#include <stridewise/argsort_by.hpp>
#include <stridewise/sort.hpp>
#include <stridewise/take_along_axis.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace stridewise::python {
namespace {

using nb::handle;

sort_options options_along(int axis, handle descending, handle nans, handle bits,
                           const std::optional<any_const_view>& segments) {
  return {axis, read_order("descending", descending), read_nans(nans), read_bits(bits), segments};
}

nb::object sort(handle x, handle axis, handle descending, handle nans, handle bits, handle segments,
                handle check, handle out, handle device) {
  call work{"x", x, use::read, device};
  const sort_options options = options_along(work.axis_or_flatten(axis), descending, nans, bits,
                                             work.segments(segments, check));
  const any_view sorted = work.result(out, result_of::sort(work.first()).values.extents());
  return work.run([&](queue& q) { sort_copy(q, work.first(), sorted, options); });
}

nb::object argsort(handle x, handle axis, handle descending, handle nans, handle bits,
                   handle segments, handle check, handle out, handle device, handle type) {
  call work{"x", x, use::order, device};
  const sort_options options = options_along(work.axis_or_flatten_scalar(axis), descending, nans,
                                             bits, work.segments(segments, check));
  const any_view indices = positions(work, out, result_of::sort(work.first()).indices, type);
  return work.run([&](queue& q) { stridewise::argsort(q, work.first(), indices, options); });
}

nb::object sort_with_indices(handle x, handle axis, handle descending, handle nans, handle bits,
                             handle segments, handle check, handle out, handle device,
                             handle type) {
  call work{"x", x, use::read, device};
  const sort_options options = options_along(work.axis_or_flatten(axis), descending, nans, bits,
                                             work.segments(segments, check));
  const auto to = keys_and_positions(work, out, result_of::sort(work.first()), type, "indices");
  return work.run(
      [&](queue& q) { stridewise::sort_with_indices(q, work.first(), to[0], to[1], options); });
}

nb::object sort_by_key(handle keys, handle values, handle axis, handle descending, handle nans,
                       handle bits, handle segments, handle check, handle device) {
  call work{"keys", keys, use::update, device};
  const sort_options options =
      options_along(read_axis(axis), descending, nans, bits, work.segments(segments, check));
  if (!nb::isinstance<nb::tuple>(values)) {
    const any_view moved = work.operand("values", values, use::update, holds::anything);
    return work.run([&](queue& q) { stridewise::sort_by_key(q, work.first(), moved, options); });
  }
  const reordering moved{work, values};
  const any_view sorted = work.staged("keys", work.first());
  const dtype type = sorted.size() <= UINT32_MAX ? dtype::uint32 : dtype::uint64;
  const any_view order = work.scratch(sorted.extents(), type);
  return work.run([&](queue& q) {
    stridewise::sort_with_indices(q, work.first(), sorted, order, options);
    moved.gather(q, order, options.axis);
  });
}

/// `sort_by_key` for keys of any type, whose `order` is known.
nb::object reorder(handle keys, handle values, handle order, handle axis) {
  call work{"keys", keys, use::update, nb::none(), holds::anything};
  const int along = read_axis(axis);
  const reordering moved{work, values};
  const any_view sorted = work.staged("keys", work.first());
  const any_view places = work.operand("indices", order, use::order);
  return work.run([&](queue& q) {
    take_along_axis(q, work.first(), places, sorted, {along});
    moved.gather(q, places, along);
  });
}

/// An option is one value for all keys, or a list with one for each.
nb::object for_key(const char* name, handle option, std::size_t key, std::size_t keys) {
  if (!is_list(option)) return nb::borrow(option);
  if (nb::len(option) != keys) {
    throw argument_error(std::string{name} + " has " + std::to_string(nb::len(option)) +
                         " entries, but there are " + std::to_string(keys) + " keys");
  }
  return option[key];
}

nb::object argsort_by(handle keys, handle axis, handle descending, handle nans, handle segments,
                      handle check, handle out, handle device, handle type) {
  if (!is_list(keys)) throw type_error("keys must be a list or tuple of arrays");
  const std::size_t count = nb::len(keys);
  if (count == 0) throw argument_error("keys is empty, but needs at least one array");

  call work{"keys[0]", keys[0], use::order, device};
  std::vector<sort_key> listed;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name = "keys[" + std::to_string(i) + "]";
    listed.emplace_back(i == 0 ? work.first() : work.operand(name.c_str(), keys[i], use::order),
                        read_order("descending", for_key("descending", descending, i, count)),
                        read_nans(for_key("nans", nans, i, count)));
  }
  const argsort_by_options options{read_axis(axis), work.segments(segments, check)};
  any_view indices = positions(work, out, result_of::sort(work.first()).indices, type);
  // As in `numpy.lexsort`, keys of rank 0 are one lane, and their result has rank 0.
  if (indices.rank() == 0 &&
      std::ranges::all_of(listed, [](const sort_key& key) { return key.view.rank() == 0; })) {
    for (sort_key& key : listed) key.view = key.view.reshaped({1});
    indices = indices.reshaped({1});
  }
  return work.run([&](queue& q) { stridewise::argsort_by(q, listed, indices, options); });
}

}  // namespace

void bind_sorts(nb::module_& module) {
  bind_function(module, "sort", sort);
  bind_function(module, "argsort", argsort);
  bind_function(module, "sort_with_indices", sort_with_indices);
  bind_function(module, "sort_by_key", sort_by_key);
  bind_function(module, "reorder", reorder);
  bind_function(module, "argsort_by", argsort_by);
}

}  // namespace stridewise::python
