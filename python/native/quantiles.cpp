// What the functions of _quantiles.py call.

#include "call.hpp"
#include "options.hpp"
#include "results.hpp"

#include <nanobind/stl/vector.h>
#include <stridewise/quantile.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace stridewise::python {
namespace {

using nb::handle;

/// As `Fractions` in _fractions.py.
struct given_fractions {
  explicit given_fractions(handle q)
      : values(nb::cast<std::vector<double>>(q[0])),
        shape(nb::cast<integer_list>(q[1])),
        are_integers(nb::cast<bool>(q[3])) {
    if (!q[2].is_none()) type = format_from(q[2]).dtype();
  }

  std::vector<double> values;
  integer_list shape;
  std::optional<dtype> type;
  bool are_integers;
};

bool is_real(dtype type) { return detail::kind_of(type) == detail::number_kind::real; }

/// NumPy's type for numbers between `keys`, weighted by numbers of a real type.
dtype promoted(dtype keys, dtype weights) {
  if (keys == weights || keys == dtype::time64) return keys;
  const index_t needed = is_real(keys) ? size_of(keys) : 2 * size_of(keys);
  const index_t size = std::max(needed, size_of(weights));
  if (size == 2 && !is_real(keys) && weights == dtype::float16) return weights;
  return size <= 4 ? dtype::float32 : dtype::float64;
}

/// Room for quantiles, whose type in NumPy is `usual`.
any_view quantiles(call& work, handle out, const integer_list& shape, dtype usual, bool are_keys) {
  const dtype own = work.first().dtype();
  // Only real types can hold the NaN of an empty lane.
  if (work.first().empty() && !is_real(usual) && usual != dtype::time64) {
    const bool has_lanes = std::ranges::count(shape, 0) == 0;
    if (has_lanes) usual = dtype::float64;
  }
  const dtype type = work.result_type("quantile", nb::none(), usual);
  // The input's own `dtype` also has the unit of a time, and a byte order.
  const bool is_like_input = type == own && (are_keys || own == dtype::time64);
  const any_view to = is_like_input ? work.result(out, shape) : work.result(out, shape, type);
  // As in NumPy, a single result may go to any array of one element.
  if (shape.empty() && to.size() == 1) return to.reshaped(shape);
  require_shape(to, shape);
  return to;
}

nb::object quantile(handle x, handle q, handle axis, handle method, handle skip_nans,
                    handle keepdims, handle out, handle device) {
  call work{"x", x, use::read, device};
  const given_fractions given{q};
  quantile_options options{read_axes(axis), read_method(method), nb::cast<bool>(skip_nans)};
  // The integers 0 and 1 name keys, whose type NumPy then keeps.
  if (given.are_integers && options.method == quantile_method::linear) {
    options.method = quantile_method::lower;
  }
  const array_spec one =
      result_of::quantile(work.first(), 0.0, options, read_flag("keepdims", keepdims));
  const auto before_one = [&](integer_list axes) {
    for (const index_t extent : one.extents()) axes.push_back(extent);
    return axes;
  };

  const bool are_keys = !detail::interpolates(options.method);
  const dtype type =
      given.type && !are_keys ? promoted(work.first().dtype(), *given.type) : one.dtype();
  const any_view shaped = quantiles(work, out, before_one(given.shape), type, are_keys);
  if (work.first().empty() && !shaped.empty() && !options.skip_nans) {
    throw index_error("x has shape " + text(to_python(work.first().extents())) +
                      ", so its lanes are empty and have no quantiles; nanquantile gives NaN");
  }
  if (given.shape.empty()) {
    return work.run([&](queue& on) {
      stridewise::quantile(on, work.first(), given.values[0], shaped, options);
    });
  }
  const any_view listed = work.reshaped(shaped, before_one({std::ssize(given.values)}));
  return work.run(
      [&](queue& on) { stridewise::quantile(on, work.first(), given.values, listed, options); });
}

nb::object median(handle x, handle axis, handle skip_nans, handle keepdims, handle out,
                  handle device) {
  call work{"x", x, use::read, device};
  const median_options options{read_axes(axis), nb::cast<bool>(skip_nans)};
  const array_spec usual =
      result_of::median(work.first(), options, read_flag("keepdims", keepdims));
  const any_view to = quantiles(work, out, usual.extents(), usual.dtype(), false);
  if (work.first().empty() && !to.empty() && !options.skip_nans && work.is_numpy()) {
    if (PyErr_WarnEx(PyExc_RuntimeWarning, "Mean of empty slice", 3) != 0) throw nb::python_error{};
  }
  return work.run([&](queue& q) { stridewise::median(q, work.first(), to, options); });
}

}  // namespace

void bind_quantiles(nb::module_& module) {
  bind_function(module, "quantile", quantile);
  bind_function(module, "median", median);
}

}  // namespace stridewise::python
