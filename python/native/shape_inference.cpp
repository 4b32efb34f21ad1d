// `result_of` for arrays that a compiler traces, whose extents may be symbols of its own. The types
// are the usual ones, which a framework's `result_type` may still change.

#include "bindings.hpp"
#include "options.hpp"
#include "view.hpp"

#include <stridewise/stridewise.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace stridewise::python {
namespace {

using nb::handle;

/// Reads the arguments of one call, and writes its results. In Python an `array_spec` is a pair of
/// a shape and a format, and any extent that is not an integer is a symbol.
class inference {
 public:
  index_t extent(handle given) {
    if (nb::isinstance(given, integral_)) {
      const index_t known = read_count("extent", given);
      if (known < 0)
        throw argument_error("an extent is " + text(given) + " but must not be negative");
      return known;
    }
    symbols_.push_back(nb::borrow(given));
    return -std::ssize(symbols_);
  }

  integer_list shape(handle given) {
    integer_list extents;
    for (const handle each : given) extents.push_back(extent(each));
    return extents;
  }

  array_spec array(handle given) { return {format_from(given[1]), shape(given[0])}; }

  /// This and the next do to a shape what their namesakes in `call` do to an array.
  int axis_or_flatten(array_spec& x, handle axis) {
    if (!axis.is_none()) return read_axis(axis);
    nb::object size = nb::int_(1);
    for (const index_t each : x.extents()) size = size * number_or_symbol(each);
    x = {x.format(), {extent(size)}};
    return 0;
  }

  /// Likewise, but None is left to the rule.
  std::optional<int> axis_or_none(array_spec& x, handle axis) {
    if (axis.is_none()) return {};
    return axis_or_flatten_scalar(x, axis);
  }

  /// A vector of positions or counts.
  array_spec integers(handle length) { return {dtype::int64, {extent(length)}}; }

  int axis_or_flatten_scalar(array_spec& x, handle axis) {
    if (x.rank() == 0) x = {x.format(), {1}};
    return axis_or_flatten(x, axis);
  }

  nb::object results(const array_spec& spec) const {
    nb::list shape;
    for (const index_t each : spec.extents()) shape.append(number_or_symbol(each));
    return nb::make_tuple(nb::tuple{shape}, to_python(spec.format()));
  }

  template <class... Specs>
  nb::object results(const array_spec& first, const array_spec& second,
                     const Specs&... more) const {
    return nb::make_tuple(results(first), results(second), results(more)...);
  }

  nb::object results(const values_and_indices& specs) const {
    return results(specs.values, specs.indices);
  }

 private:
  nb::object number_or_symbol(index_t extent) const {
    return extent < 0 ? symbols_[-extent - 1] : nb::cast(extent);
  }

  nb::object integral_ = nb::module_::import_("numbers").attr("Integral");
  std::vector<nb::object> symbols_;
};

nb::object sort(handle x, handle axis) {
  inference of;
  array_spec keys = of.array(x);
  of.axis_or_flatten(keys, axis);
  return of.results(result_of::sort(keys));
}

nb::object argsort(handle x, handle axis) {
  inference of;
  array_spec keys = of.array(x);
  of.axis_or_flatten_scalar(keys, axis);
  return of.results(result_of::sort(keys).indices);
}

nb::object top_k(handle x, handle k, handle axis) {
  inference of;
  return of.results(result_of::top_k(of.array(x), of.extent(k), {read_axis(axis)}));
}

nb::object kth_value(handle x, handle k, handle axis) {
  inference of;
  const index_t place = of.extent(k);
  // A symbol passes every check that some place would.
  return of.results(
      result_of::kth_value(of.array(x), std::max<index_t>(place, 0), {read_axis(axis)}));
}

nb::object quantile(handle x, handle shape_of_q, handle axis, handle method, handle keepdims) {
  inference of;
  const array_spec one = result_of::quantile(
      of.array(x), 0.0, {read_axes(axis), read_method(method)}, read_flag("keepdims", keepdims));
  integer_list shape = of.shape(shape_of_q);
  for (const index_t each : one.extents()) shape.push_back(each);
  return of.results(array_spec{one.format(), shape});
}

nb::object median(handle x, handle axis, handle keepdims) {
  inference of;
  return of.results(
      result_of::median(of.array(x), {read_axes(axis)}, read_flag("keepdims", keepdims)));
}

nb::object take_along_axis(handle x, handle indices, handle axis) {
  inference of;
  array_spec from = of.array(x);
  const take_options options{of.axis_or_flatten(from, axis)};
  return of.results(result_of::take_along_axis(from, of.array(indices), options));
}

nb::object take(handle x, handle indices, handle axis) {
  inference of;
  array_spec from = of.array(x);
  const take_slices_options options{of.axis_or_none(from, axis)};
  return of.results(result_of::take(from, of.array(indices), options));
}

nb::object reduce(handle x, handle name, handle axis, handle keepdims, handle segments) {
  inference of;
  array_spec from = of.array(x);
  const bool keeps_axes = read_flag("keepdims", keepdims) && from.rank() > 0;
  reduce_options options{is_list(axis) ? read_axes(axis) : of.axis_or_none(from, axis)};
  if (segments.is_none()) {
    return of.results(result_of::reduce(from, read_op(name), options, keeps_axes));
  }
  // The rule takes the offsets as a view, whose extent cannot be a symbol. So it is asked about
  // no segments, and their number is put in afterwards.
  options.segments = any_const_view{nullptr, dtype::int64, {1}};
  const array_spec none = result_of::reduce(from, read_op(name), options);
  const auto axes = options.axis.listed();
  const index_t count = of.extent(nb::object{segments[0][0]} - nb::int_(1));
  return of.results(result_of::compress(none, count, {axes ? axes->front() : 0}));
}

nb::object scan(handle x, handle name, handle axis) {
  inference of;
  array_spec from = of.array(x);
  of.axis_or_flatten_scalar(from, axis);
  return of.results(result_of::scan(from, read_op(name)));
}

nb::object argmax(handle x, handle axis, handle keepdims) {
  inference of;
  array_spec keys = of.array(x);
  const bool keeps_axes = read_flag("keepdims", keepdims) && keys.rank() > 0;
  argmax_options options;
  if (!axis.is_none()) options.axis = of.axis_or_flatten_scalar(keys, axis);
  return of.results(result_of::argmax(keys, options, keeps_axes));
}

nb::object searchsorted(handle a, handle v) {
  inference of;
  return of.results(result_of::searchsorted(of.array(a), of.array(v)));
}

nb::object compress(handle x, handle axis, handle size) {
  inference of;
  array_spec from = of.array(x);
  const compress_options options{of.axis_or_none(from, axis)};
  return of.results(result_of::compress(from, of.extent(size), options));
}

nb::object flatnonzero(handle size) {
  inference of;
  return of.results(of.integers(size));
}

nb::object unique(handle x, handle axis, handle size) {
  inference of;
  const array_spec keys = of.array(x);
  const std::optional<int> along = read_axis_or_none(axis);
  const array_spec distinct = result_of::unique(keys, of.extent(size), along);
  const array_spec inverse{dtype::int64,
                           along ? integer_list{keys.extent(*along)} : keys.extents()};
  return of.results(distinct, of.integers(size), inverse, of.integers(size));
}

nb::object run_lengths(handle x, handle size) {
  inference of;
  return of.results(result_of::unique(of.array(x), of.extent(size)),
                    of.integers(size + nb::int_(1)));
}

nb::object reduce_by_key(handle keys, handle values, handle name, handle size) {
  inference of;
  const array_spec given = of.array(keys);
  const index_t capacity = of.extent(size);
  return of.results(result_of::unique(given, capacity),
                    result_of::reduce_by_key(given, of.array(values), capacity, read_op(name)));
}

nb::object bincount(handle weights, handle length) {
  inference of;
  return of.results(
      array_spec{weights.is_none() ? dtype::int64 : dtype::float64, {of.extent(length)}});
}

}  // namespace

void bind_shape_inference(nb::module_& module) {
  bind_function(module, "result_of_sort", sort);
  bind_function(module, "result_of_argsort", argsort);
  bind_function(module, "result_of_top_k", top_k);
  bind_function(module, "result_of_kth_value", kth_value);
  bind_function(module, "result_of_quantile", quantile);
  bind_function(module, "result_of_median", median);
  bind_function(module, "result_of_take_along_axis", take_along_axis);
  bind_function(module, "result_of_reduce", reduce);
  bind_function(module, "result_of_scan", scan);
  bind_function(module, "result_of_argmax", argmax);
  bind_function(module, "result_of_take", take);
  bind_function(module, "result_of_searchsorted", searchsorted);
  bind_function(module, "result_of_compress", compress);
  bind_function(module, "result_of_flatnonzero", flatnonzero);
  bind_function(module, "result_of_unique", unique);
  bind_function(module, "result_of_run_lengths", run_lengths);
  bind_function(module, "result_of_reduce_by_key", reduce_by_key);
  bind_function(module, "result_of_bincount", bincount);
}

}  // namespace stridewise::python
