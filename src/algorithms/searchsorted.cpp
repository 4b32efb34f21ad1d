#include "algorithms/conversions.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/sort/checks.hpp"
#include "algorithms/staged_views.hpp"
#include "core/layout/derived_views.hpp"

#include <stridewise/searchsorted.hpp>

#include <algorithm>
#include <array>

namespace stridewise::detail {
namespace {

constexpr const char* searchsorted_name = "searchsorted";

/// Keys as a job takes them, without an axis for their parts.
struct comparable_keys {
  any_layout layout;
  key_parts parts;
};

any_layout without_last_axis(any_layout layout) {
  --layout.rank;
  return layout;
}

/// Each complex number becomes its two codes, which are side by side as its parts were.
any_const_view complex_codes(pipeline& work, const any_const_view& keys, int innermost,
                             const sort_options& order) {
  const any_view codes = work.reserve(keys, keys.format(), innermost);
  for (const std::size_t part : {0, 1}) {
    pack_step step = packing_of(keys.dtype(), order, part);
    step.word_size = step.code_size;
    work.submit(make_map_job(step, part == 0 ? codes.real() : codes.imag(), keys));
  }
  return codes;
}

comparable_keys make_comparable(pipeline& work, const any_const_view& given, dtype type,
                                const searchsorted_options& options) {
  const sort_options order{.order = options.order, .nans = options.nans};
  const int parts_axis = options.by_rows ? given.rank() - 1 : -1;
  key_parts parts{make_key_order(part_of(type), order), size_of(part_of(type)),
                  options.by_rows ? given.extent(-1) : 1};
  any_const_view keys = converted(work, given, type);
  if (is_complex(type)) {
    keys = complex_codes(work, keys, parts_axis, order);
    parts.order = make_key_order(find_dtype(number_kind::unsigned_, parts.size), {});
    parts.count *= 2;
  } else if (parts.count > 1 && keys.byte_stride(parts_axis) != parts.size) {
    const any_view dense = work.reserve(keys, type, parts_axis);
    work.copy(keys, dense);
    keys = dense;
  }
  return {options.by_rows ? without_last_axis(layout_of(keys)) : layout_of(keys), parts};
}

search_job make_job(const comparable_keys& table, const comparable_keys& values,
                    const any_view& indices) {
  search_job job;
  job.index_size = indices.element_size();
  job.parts = table.parts;
  const int axis = table.layout.rank - 1;
  job.table_length = table.layout.extents[axis];
  any_layout starts = axis > 0 ? table.layout : any_layout::blank(table.layout.origin, 0);
  const std::array views{binding{&layout_of(indices), &job.indices},
                         binding{&values.layout, &job.values}, binding{&starts, &job.table}};
  job.shape = axis > 0 ? split_into_lanes(views, axis) : split_into_lanes(views);
  job.table.stride = job.table_length > 1 ? table.layout.strides[axis] : 0;
  return job;
}

}  // namespace

void searchsorted(queue& q, const any_const_view& sorted, const any_const_view& values,
                  const any_view& indices, const searchsorted_options& options) {
  backend& device = *backend_of(q);
  const checker check{searchsorted_name, device};
  check_keys(check, {"sorted", sorted});
  check_keys(check, {"values", values});
  if ((sorted.dtype() == dtype::time64) != (values.dtype() == dtype::time64)) {
    check.refuse_type({"values", values}, " but sorted has ", name_of(sorted.dtype()),
                      "; times compare only with times");
  }
  check.result_shape({"indices", indices}, result_of::searchsorted(sorted, values, options));
  const index_t length = sorted.extent(options.by_rows ? -2 : -1);
  check_index_output(check, {"indices", indices}, length);
  if (indices.empty()) return;

  const bool passes_ties = options.side == side::right;
  const dtype type = common_type(sorted.dtype(), values.dtype());
  pipeline::run(searchsorted_name, device, [&](pipeline work) {
    // Keys of no parts all tie.
    if (sorted.empty()) return work.fill(indices, passes_ties ? length : 0);
    staged_views staged{work};
    const any_view positions = staged.output(indices);
    const comparable_keys table = make_comparable(work, staged.input(sorted), type, options);
    const comparable_keys sought = make_comparable(work, staged.input(values), type, options);
    search_job job = make_job(table, sought, positions);
    job.passes_ties = passes_ties;
    work.submit(job);
    staged.write_back();
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::searchsorted(const array_spec& sorted, const array_spec& values,
                                   const searchsorted_options& options) {
  using namespace detail;
  require(options.side <= side::right, searchsorted_name, ": side is ",
          static_cast<int>(options.side), " but must be left or right");
  const auto needs = [&](bool holds, const char* rule) {
    if (holds) return;
    refuse(searchsorted_name, ": sorted has shape ", describe_shape(layout_of(sorted)),
           " and values has ", describe_shape(layout_of(values)), ", but ", rule);
  };
  const auto agree = [](index_t a, index_t b) { return a == b || a < 0 || b < 0; };
  any_layout table = layout_of(sorted);
  any_layout shape = layout_of(values);
  if (options.by_rows) {
    needs(table.rank > 0 && shape.rank > 0 && agree(sorted.extent(-1), values.extent(-1)),
          "with by_rows their last extents must be equal");
    table = without_last_axis(table);
    shape = without_last_axis(shape);
  }
  needs(table.rank > 0, "sorted needs an axis to search along");
  needs(table.rank == 1 ||
            (table.rank == shape.rank &&
             std::equal(table.extents, table.extents + table.rank - 1, shape.extents, agree)),
        "for several tables they must differ only in the extent of the searched axis");
  return {shape, dtype::int64};
}

}  // namespace stridewise
