#include "algorithms/compact/steps.hpp"
#include "algorithms/index_checks.hpp"
#include "algorithms/joined_axes.hpp"
#include "algorithms/reduced_shape.hpp"
#include "algorithms/sort/checks.hpp"
#include "algorithms/staged_views.hpp"
#include "core/layout/queries.hpp"

#include <stridewise/compress.hpp>

#include <bit>

namespace stridewise::detail {
namespace {

/// Whether a compaction can move the elements itself.
bool is_lane_of_words(const any_const_view& view) {
  const auto size = static_cast<std::size_t>(view.element_size());
  return view.rank() == 1 && size <= 16 && std::has_single_bit(size) && is_aligned(view);
}

void compress_steps(pipeline work, const any_const_view& condition, const any_const_view& from,
                    const any_view& to, const any_view& count, int axis) {
  compact_job job = make_compact_job(condition, compact_job::rule::nonzero, count);
  if (is_lane_of_words(from) && is_lane_of_words(to)) {
    job.from = lane_of(from);
    job.to = lane_of(to);
    return work.submit(job);
  }
  const any_view positions = work.reserve(index_type_for(condition.size()), {to.extent(axis)});
  job.positions = lane_of(positions);
  work.submit(job);
  gather_first(work, from, positions, to, axis, as_count(count));
}

}  // namespace

void compress(queue& q, const any_const_view& condition, const any_const_view& from,
              const any_view& to, const any_view& count, const compress_options& options) {
  constexpr const char* call = "compress";
  backend& device = *backend_of(q);
  const checker check{call, device};
  const std::optional<int> axis = resolve_axis(call, layout_of(from), options.axis);
  const int along = axis.value_or(0);
  check_keys(check, {"condition", condition});
  const bool is_mask = !axis && same_extents(layout_of(condition), layout_of(from));
  const index_t length = axis ? from.extent(along) : from.size();
  if (!is_mask && (condition.rank() != 1 || condition.size() > length)) {
    check.refuse("condition has shape ", describe_shape(layout_of(condition)),
                 " but must have rank 1 and at most ", length, " elements",
                 axis ? "" : ", or the shape of from");
  }
  const index_t capacity = to.rank() > along ? to.extent(along) : 0;
  check.result_shape({"to", to}, result_of::compress(from, capacity, options));
  check.same_format({"to", to}, {"from", from});
  check.input({"from", from});
  check.output({"to", to});
  check_count(check, count, condition.size());
  check.disjoint({"to", to}, {"count", count});

  pipeline::run(call, device, [&](pipeline work) {
    if (condition.empty()) return work.fill(count, 0);
    staged_views staged{work};
    const any_view kept = staged.output(at_most(to, along, condition.size()));
    const any_view total = staged.count(count);
    const any_const_view flags = staged.input(flattened(work, condition));
    const any_const_view source = staged.input(axis ? from : flattened(work, from));
    compress_steps(work, flags, source, kept, total, along);
    staged.write_back();
  });
}

void flatnonzero(queue& q, const any_const_view& from, const any_view& indices,
                 const any_view& count) {
  constexpr const char* call = "flatnonzero";
  backend& device = *backend_of(q);
  const checker check{call, device};
  check_keys(check, {"from", from});
  check_rank_1(check, {"indices", indices});
  check_index_output(check, {"indices", indices}, from.size() - 1);
  check_count(check, count, from.size());
  check.disjoint({"indices", indices}, {"count", count});

  pipeline::run(call, device, [&](pipeline work) {
    if (from.empty()) return work.fill(count, 0);
    staged_views staged{work};
    const any_view positions = staged.output(indices);
    const any_view total = staged.count(count);
    compact_job job =
        make_compact_job(staged.input(flattened(work, from)), compact_job::rule::nonzero, total);
    job.positions = lane_of(positions);
    work.submit(job);
    staged.write_back();
  });
}

}  // namespace stridewise::detail

namespace stridewise {

array_spec result_of::compress(const array_spec& from, index_t capacity,
                               const compress_options& options) {
  return detail::with_capacity("compress", from, options.axis, capacity);
}

}  // namespace stridewise
