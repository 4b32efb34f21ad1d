// The functions of _scatters.py, with the same arguments.

#include "call.hpp"
#include "hooks.hpp"
#include "options.hpp"
#include "results.hpp"

#include <stridewise/bincount.hpp>
#include <stridewise/copy.hpp>
#include <stridewise/reduce.hpp>
#include <stridewise/scatter.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

namespace stridewise::python {
namespace {

using nb::handle;

std::string shape_of(const any_view& view) { return text(to_python(view.extents())); }

use use_of_x(handle inplace, handle out) {
  if (!read_flag("inplace", inplace)) return use::read;
  if (!out.is_none()) throw argument_error("out needs inplace=False, or else x is what is written");
  return use::update;
}

/// The array that is changed: the first, or else the result, to which that is to be copied.
any_view changed_array(call& work, use how, handle out) {
  if (how == use::update) return work.first();
  const any_view to = work.result(out, work.first().extents());
  require_shape(to, work.first().extents());
  // The copy comes first, when the call may yet be refused, and `out` may be an input.
  return out.is_none() ? to : work.staged("out", to);
}

/// In the first array's type, or if they are `combined` with it, in one that it holds results of.
any_view values_to_write(call& work, handle values, bool are_combined) {
  const element_format format = work.first().format();
  if (format.dtype() != dtype::opaque && format.dtype() != dtype::time64) {
    if (const std::optional<any_view> number = work.number(values, format.dtype())) return *number;
  }
  const nb::object cast = ask(hooks.cast_like, values, work.model(), to_python(format));
  const any_view given = ask(hooks.framework_of, "values", values).is_none()
                             ? work.sent("values", cast, use::read, holds::anything)
                             : work.operand("values", cast, use::read, holds::anything);
  if (given.format() == format) return given;
  if (are_combined && detail::holds_results(format.dtype(), given.dtype())) return given;
  throw type_error("values has type " + std::string{name_of(given.dtype())} + " but x has " +
                   std::string{name_of(format.dtype())} + "; convert values to the type of x");
}

void require_a_place(const any_view& x, int axis, const any_view& indices) {
  if (x.rank() == 0 || x.extent(axis) > 0 || indices.empty()) return;
  throw index_error("x has shape " + shape_of(x) + ", so no index along axis " +
                    std::to_string(axis) + " is in range");
}

nb::object scatter(handle x, handle indices, handle values, handle name, handle inplace,
                   handle check, handle out, handle device) {
  const use how = use_of_x(inplace, out);
  const std::optional<op> operation = name.is_none() ? std::nullopt : std::optional{read_op(name)};
  call work{"x", x, how, device, operation ? holds::numbers : holds::anything};
  work.expect_faults(check);
  const any_view places = work.operand("indices", indices, use::order);
  const any_view from = values_to_write(work, values, operation.has_value());
  const any_view to = changed_array(work, how, out);
  require_a_place(to, 0, places);
  return work.run([&](queue& q) {
    if (how == use::read) copy(q, work.first(), to);
    detail::scatter(q, from, places, to, operation);
  });
}

/// The views of a `put_along_axis`.
struct placement {
  any_view values;
  any_view indices;
  any_view to;
  int axis;
};

/// NumPy also broadcasts `to` against the indices, so that several lanes of them write one of its
/// lanes. Those are joined here, in row-major order, which keeps the last value last.
placement with_shared_lanes_joined(call& work, const placement& given) {
  if (given.indices.rank() != given.to.rank()) return given;
  integer_list shape = given.to.extents();
  integer_list order;
  integer_list joined;
  for (int axis = 0; axis < given.to.rank(); ++axis) {
    const bool joins = axis == given.axis || (shape[axis] == 1 && given.indices.extent(axis) != 1);
    (joins ? joined : order).push_back(axis);
    if (joins) shape[axis] = given.indices.extent(axis);
  }
  if (joined.size() == 1) return given;

  integer_list lanes;
  for (const index_t axis : order) lanes.push_back(shape[axis]);
  index_t length = 1;
  for (const index_t axis : joined) length *= shape[axis];
  order.insert(order.end(), joined.begin(), joined.end());
  const auto with_length = [&](const any_view& view, index_t extent) {
    integer_list whole = lanes;
    whole.push_back(extent);
    return view.reshaped(whole);
  };
  const auto dense = [&](const any_view& view) {
    const any_view from = view.broadcast(shape).permuted(order);
    const any_view room = work.scratch(from.extents(), from.format());
    work.step([&](queue& q) { copy(q, from, room); });
    return with_length(room, length);
  };
  return {dense(given.values), dense(given.indices),
          with_length(given.to.permuted(order), given.to.extent(given.axis)), -1};
}

nb::object put_along_axis(handle x, handle indices, handle values, handle axis, handle inplace,
                          handle check, handle out, handle device) {
  const use how = use_of_x(inplace, out);
  call work{"x", x, how, device, holds::anything};
  work.expect_faults(check);
  const any_view places = work.operand("indices", indices, use::order);
  if (axis.is_none() && places.rank() != 1) {
    throw argument_error("indices has shape " + shape_of(places) +
                         ", but with axis=None it must have a single dimension");
  }
  const any_view from = values_to_write(work, values, false);
  any_view to = changed_array(work, how, out);
  if (axis.is_none()) to = work.reshaped(to, {to.size()});
  const int along =
      axis.is_none() ? 0 : detail::layout_of(to).resolve("put_along_axis", read_axis(axis));
  require_a_place(to, along, places);
  const placement views = with_shared_lanes_joined(work, {from, places, to, along});
  return work.run([&](queue& q) {
    if (how == use::read || axis.is_none()) {
      copy(q, work.first(), to.reshaped(work.first().extents()));
    }
    stridewise::put_along_axis(q, views.values, views.indices, views.to, {views.axis});
  });
}

/// One more than the greatest id. It takes one wait, which also shows that none is negative.
index_t bins_for(call& work, const any_view& ids) {
  if (ids.empty()) return 0;
  if (!work.can_wait()) {
    throw argument_error(
        "length is None, but a graph cannot wait for the greatest of x; pass the "
        "number of bins");
  }
  const index_t size = ids.element_size();
  const bool is_signed = detail::kind_of(ids.dtype()) == detail::number_kind::signed_;
  const any_view bits =
      is_signed ? ids.as(detail::find_dtype(detail::number_kind::unsigned_, size)) : ids;
  const any_view found = work.scratch({1}, dtype::uint64);
  std::uint64_t greatest = 0;
  work.step([&](queue& q) {
    reduce(q, bits, found, op::max);
    copy(q, found, any_view{&greatest, dtype::uint64, {1}});
  });
  if (is_signed && greatest >> (8 * size - 1) != 0) {
    throw argument_error("x must have no negative elements");
  }
  if (greatest >= INT64_MAX) {
    throw argument_error("x holds " + std::to_string(greatest) + ", which is too many bins");
  }
  return static_cast<index_t>(greatest) + 1;
}

any_view read_ids(const call& work, handle x) {
  // NumPy makes floats of an empty list.
  const any_view ids =
      is_list(x) && work.first().empty() ? work.first().as(dtype::int64) : work.first();
  if (ids.rank() != 1)
    throw argument_error("x has shape " + shape_of(ids) + " but must have rank 1");
  if (ids.dtype() == dtype::boolean || detail::is_integer(ids.dtype())) return ids;
  throw type_error("x has type " + std::string{name_of(ids.dtype())} + " but must hold integers");
}

nb::object bincount(handle x, handle weights, handle minlength, handle length, handle check,
                    handle asked, handle out, handle device) {
  call work{"x", x, use::order, device};
  const any_view ids = read_ids(work, x);
  const index_t least = read_size("minlength", minlength);
  std::optional<any_view> summed;
  if (!weights.is_none()) summed = work.operand("weights", weights, use::read);
  const dtype type = summed ? work.result_type("bincount", asked, dtype::float64, summed->dtype())
                            : work.index_type("indices", asked, dtype::int64);

  const bool is_sized = !length.is_none() || !out.is_none();
  work.expect_faults(check, is_sized);
  const index_t bins = !is_sized          ? std::max(least, bins_for(work, ids))
                       : length.is_none() ? 0
                                          : read_size("length", length);
  any_view to = work.result(out, {bins}, type);
  if (!length.is_none()) require_shape(to, {bins});
  if (to.size() < least) {
    throw argument_error("minlength is " + text(minlength) + ", but the result's length is " +
                         std::to_string(to.size()));
  }
  if (to.empty() && !ids.empty()) throw index_error("there are no bins, so no id is in range");
  if (const auto wide = summed ? wider_type(op::sum, summed->dtype(), to.dtype()) : std::nullopt) {
    to = work.staged("out", to, wide);
  }
  if (!out.is_none()) to = work.shielded(to, {ids, summed.value_or(ids)});
  return work.run([&](queue& q) {
    summed ? stridewise::bincount(q, ids, *summed, to) : stridewise::bincount(q, ids, to);
  });
}

}  // namespace

void bind_scatters(nb::module_& module) {
  bind_function(module, "scatter", scatter);
  bind_function(module, "put_along_axis", put_along_axis);
  bind_function(module, "bincount", bincount);
}

}  // namespace stridewise::python
