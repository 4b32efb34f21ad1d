// The functions of _sorts.py, with the same arguments.

#include "call.hpp"
#include "options.hpp"

#include <stridewise/argmax.hpp>
#include <stridewise/argsort_by.hpp>
#include <stridewise/sort.hpp>
#include <stridewise/top_k.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace stridewise::python {
namespace {

using nb::handle;

sort_options options_along(int axis, handle descending, handle nans, handle bits,
                           const std::optional<any_const_view>& segments) {
  return {axis, read_order("descending", descending), read_nans(nans), read_bits(bits), segments};
}

/// Room for positions, of the type that was `asked` for, or else the framework's.
any_view positions(call& work, handle out, const array_spec& usual, handle asked) {
  return work.result(out, usual.extents(), work.result_type("indices", asked, usual.dtype()));
}

std::vector<any_view> keys_and_positions(call& work, handle out, const values_and_indices& usual,
                                         handle asked, const char* results) {
  const auto& [values, indices] = usual;
  return work.results(
      out, {{"values", values.extents()},
            {"indices", indices.extents(), work.result_type(results, asked, indices.dtype())}});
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
  const any_view moved = work.operand("values", values, use::update, holds::anything);
  return work.run([&](queue& q) { stridewise::sort_by_key(q, work.first(), moved, options); });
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

nb::object top_k(handle x, handle k, handle axis, handle largest, handle nans, handle out,
                 handle device, handle type) {
  call work{"x", x, use::read, device};
  const top_k_options options{read_axis(axis), read_order("largest", largest), read_nans(nans)};
  const index_t count = read_count("k", k);
  // To `result_of`, a negative one would be a symbol.
  if (count < 0) throw argument_error("k is " + text(k) + " but must not be negative");
  const values_and_indices usual = result_of::top_k(work.first(), count, options);
  const auto to = keys_and_positions(work, out, usual, type, "top_k");
  if (const integer_list shape = usual.values.extents(); to[0].extents() != shape) {
    throw argument_error("out has shape " + text(to_python(to[0].extents())) +
                         ", but with k = " + text(k) + " it must have " + text(to_python(shape)));
  }
  return work.run([&](queue& q) { stridewise::top_k(q, work.first(), to[0], to[1], options); });
}

template <order Direction>
nb::object first_in_order(handle x, handle axis, handle keepdims, handle out, handle device,
                          handle type) {
  call work{"x", x, use::order, device};
  const bool keeps_axes = read_flag("keepdims", keepdims) && work.first().rank() > 0;
  argmax_options options;
  if (!axis.is_none()) {
    const int given = work.axis_or_flatten_scalar(axis);
    const char* const name = Direction == order::descending ? "argmax" : "argmin";
    options.axis = detail::layout_of(work.first()).resolve(name, given);
  }
  const array_spec usual = result_of::argmax(work.first(), options, keeps_axes);
  const any_view indices = positions(work, out, usual, type);
  if (indices.extents() != usual.extents()) {
    throw argument_error("out has shape " + text(to_python(indices.extents())) + " but must have " +
                         text(to_python(usual.extents())));
  }
  return work.run([&](queue& q) {
    Direction == order::descending ? argmax(q, work.first(), indices, options)
                                   : argmin(q, work.first(), indices, options);
  });
}

}  // namespace

void bind_sorts(nb::module_& module) {
  bind_function(module, "sort", sort);
  bind_function(module, "argsort", argsort);
  bind_function(module, "sort_with_indices", sort_with_indices);
  bind_function(module, "sort_by_key", sort_by_key);
  bind_function(module, "argsort_by", argsort_by);
  bind_function(module, "top_k", top_k);
  bind_function(module, "argmax", first_in_order<order::descending>);
  bind_function(module, "argmin", first_in_order<order::ascending>);
}

}  // namespace stridewise::python
