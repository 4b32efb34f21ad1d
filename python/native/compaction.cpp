// The functions of _compaction.py, with the same arguments.

#include "call.hpp"
#include "counted_results.hpp"
#include "hooks.hpp"
#include "options.hpp"
#include "results.hpp"

#include <stridewise/compress.hpp>
#include <stridewise/unique.hpp>

#include <algorithm>
#include <optional>

namespace stridewise::python {
namespace {

using nb::handle;

dtype index_type(const call& work) { return work.index_type("indices", nb::none(), dtype::int64); }

/// Narrow keys have few values, however many there are of them.
index_t most_distinct(const any_view& keys) {
  if (keys.element_size() > 2) return keys.size();
  return std::min(keys.size(), index_t{1} << (8 * keys.element_size()));
}

counted_results::steps counting_nonzero(const any_view& x) {
  return [&](queue& q, const any_view& count) {
    stridewise::flatnonzero(q, x, count.slice(0, 0, 0), count);
  };
}

nb::object compress(handle condition, handle x, handle axis, handle size, handle out,
                    handle device) {
  call work{"x", x, use::read, device, holds::anything};
  compress_options options;
  if (!axis.is_none()) options.axis = work.axis_or_flatten_scalar(axis);
  const any_view flags = work.operand("condition", condition, use::order);
  counted_results results{work, size, out, flags.size()};
  results.count_first(counting_nonzero(flags));
  const any_view to =
      results.add({result_of::compress(work.first(), results.capacity(), options).extents()});
  return results.run([&](queue& q, const any_view& count) {
    stridewise::compress(q, flags, work.first(), to, count, options);
  });
}

nb::object flatnonzero(handle x, handle size, handle out, handle device) {
  call work{"x", x, use::order, device};
  counted_results results{work, size, out, work.first().size()};
  results.count_first(counting_nonzero(work.first()));
  const any_view indices = results.add({{results.capacity()}, index_type(work)});
  return results.run([&](queue& q, const any_view& count) {
    stridewise::flatnonzero(q, work.first(), indices, count);
  });
}

nb::object unique(handle x, handle return_index, handle return_inverse, handle return_counts,
                  handle axis, handle size, handle out, handle device) {
  call work{"x", x, use::read, device};
  const any_view& keys = work.first();
  unique_options options;
  if (!axis.is_none()) options.axis = detail::layout_of(keys).resolve("unique", read_axis(axis));
  const std::optional<int> along = options.axis;
  counted_results results{work, size, out, along ? keys.extent(*along) : most_distinct(keys)};
  const index_t capacity = results.capacity();
  const any_view distinct = results.add(
      {.shape = result_of::unique(keys, capacity, along).extents(), .axis = along.value_or(0)});
  if (read_flag("return_index", return_index)) {
    options.index = results.add({{capacity}, index_type(work)});
  }
  if (read_flag("return_inverse", return_inverse)) {
    const integer_list shape = along ? integer_list{keys.extent(*along)} : keys.extents();
    options.inverse = results.add({shape, index_type(work), std::nullopt});
  }
  if (read_flag("return_counts", return_counts)) {
    options.counts = results.add({{capacity}, index_type(work)});
  }
  return results.run([&](queue& q, const any_view& count) {
    stridewise::unique(q, keys, distinct, count, options);
  });
}

nb::object run_lengths(handle x, handle size, handle out, handle device) {
  call work{"x", x, use::read, device};
  const any_view& keys = work.first();
  counted_results results{work, size, out, keys.size()};
  const any_view values = results.add({{results.capacity()}});
  const any_view offsets =
      results.add({.shape = {values.size() + 1}, .type = index_type(work), .padding = keys.size()});
  return results.run([&](queue& q, const any_view& count) {
    stridewise::run_lengths(q, keys, values, offsets, count);
  });
}

/// The type of the least or the greatest of some times.
element_type same_times(const call& work, handle values) {
  if (!work.is_numpy()) throw type_error("values holds times, so keys must be a NumPy array too");
  const nb::object array = ask(hooks.converted, "values", values, "read");
  return element_type{ask(hooks.numpy_framework.attr("plain"), array, "read")};
}

nb::object reduce_by_key(handle keys, handle values, handle name, handle size, handle asked,
                         handle out, handle device) {
  call work{"keys", keys, use::read, device};
  const op operation = read_op(name);
  const any_view numbers = work.operand("values", values, use::read);
  counted_results results{work, size, out, most_distinct(work.first())};
  const array_spec usual =
      result_of::reduce_by_key(work.first(), numbers, results.capacity(), operation);
  const dtype type =
      arithmetic_type(work, "reduce", operation, asked, numbers.dtype(), usual.dtype());
  const any_view distinct = results.add({{results.capacity()}});
  const any_view combined = results.add(
      {.shape = usual.extents(),
       .type =
           numbers.dtype() == dtype::time64 && asked.is_none() ? same_times(work, values) : type,
       .wider = [&](dtype to) { return wider_type(operation, numbers.dtype(), to); }});
  return results.run([&](queue& q, const any_view& count) {
    stridewise::reduce_by_key(q, work.first(), numbers, distinct, combined, count, operation);
  });
}

}  // namespace

void bind_compaction(nb::module_& module) {
  bind_function(module, "compress", compress);
  bind_function(module, "flatnonzero", flatnonzero);
  bind_function(module, "unique", unique);
  bind_function(module, "run_lengths", run_lengths);
  bind_function(module, "reduce_by_key", reduce_by_key);
}

}  // namespace stridewise::python
