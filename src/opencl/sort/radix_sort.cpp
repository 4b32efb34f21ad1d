#include "opencl/sort/radix_sort.hpp"

#include "core/jobs/copy.hpp"
#include "core/layout/lanes.hpp"
#include "core/runtime/overlap.hpp"
#include "opencl/jobs.hpp"
#include "opencl/sort/records.hpp"
#include "opencl/tile_plan.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail::opencl {
namespace {

bool same_place(const operand& a, const operand& b) {
  return a.present() && distance(a.origin, b.origin) == 0;
}

}  // namespace

digit_range digits_of(const sort_job& job) {
  const index_t bits = job.stable ? static_cast<index_t>(std::bit_width(job.order.mask)) : 64;
  return {0, static_cast<int>(std::clamp<index_t>(divide_up(bits, digit_bits), 1, job.key_size))};
}

radix_sort::radix_sort(stream& on, const sort_job& job, digit_range digits, address scratch,
                       scratch_layout& parts, address tile_segments, index_t spacing)
    : job_(job),
      first_digit_(digits.first),
      passes_(digits.end - digits.first),
      position_size_(job.shape.length > UINT32_MAX ? 8 : 4),
      tile_segments_(tile_segments) {
  keys_ = plan_route({job.key_size, 1}, job.keys_in, job.keys_out, scratch, parts);
  if (job.payload.count > 0) {
    payload_ = plan_route(job.payload, job.payload_in, job.payload_out, scratch, parts);
  }

  const index_t length = job.shape.length;
  // A device that is too small must refuse before anything is written.
  for (const kernel_variant& variant : {count_variant(on), scatter_variant(on)})
    on.largest_shape(variant);
  const index_t step = spacing > 0 ? spacing : chunk_length(on);
  const index_t chunks = divide_up(length, step);
  // No device holds the counts of 2^31 chunks, so a sort with that many is never run.
  cut_ = {length, step, static_cast<uint>(chunks), spacing > 0};
  const index_t rows = job.shape.count * chunks;
  counts_ = scratch + parts.add(rows, digit_values * position_size_);
  scan_scratch_ = scratch + parts.add(scratch_bytes(on, summing(rows)));
}

radix_sort::route radix_sort::plan_route(words element, const operand& in, const operand& out,
                                         address scratch, scratch_layout& parts) const {
  const lanes& shape = job_.shape;
  const auto spare = [&] {
    return dense_operand(shape, scratch + parts.add(shape.size(), element.bytes()),
                         element.bytes());
  };
  const bool out_serves =
      out.present() && job_.kept == shape.length && shape.is_dense(out, element.bytes());
  return {element, in, out, {spare(), out_serves ? out : spare()}};
}

index_t radix_sort::chunk_length(const stream& on) const {
  const kernel_variant variant = scatter_variant(on);
  if (variant.is_serial) return serial_radix_chunk;
  const index_t tile = on.largest_shape(variant).tile();
  const index_t least_bytes = chunk_over_counts * digit_values * position_size_;
  return tile * divide_up(least_bytes, tile * (job_.key_size + job_.payload.bytes()));
}

operand radix_sort::start(stream& on, const route& own) const {
  if (!same_place(own.in, own.target(passes_ - 1))) return own.in;
  opencl::run(on, copy_job{job_.shape, own.element, own.in, own.spares[0]}, {});
  return own.spares[0];
}

scan_job radix_sort::summing(index_t rows) const {
  const dtype type = find_dtype(number_kind::unsigned_, position_size_);
  const operand columns{counts_, digit_values * position_size_, {position_size_}};
  return {{{rows, digit_values, 1, {digit_values}},
           make_arithmetic(op::sum, type, type, 4),
           columns,
           columns}};
}

kernel_variant radix_sort::count_variant(const stream& on) const {
  return on.serial_if_faster({"radix_histogram.cl", "count_digits",
                              key_macros(job_).with("POSITION", word_type(position_size_)),
                              sort_items, team_bytes(sizeof(uint)), digit_values * sizeof(uint)});
}

kernel_variant radix_sort::scatter_variant(const stream& on) const {
  const index_t staged = sort_items * std::max(job_.key_size, payload_slot_size(job_));
  return on.serial_if_faster(
      {"radix_scatter.cl", "scatter",
       record_macros(job_).with("POSITION", word_type(position_size_)), sort_items,
       std::max(staged, padded_bytes(sort_items, sizeof(uint))) + team_bytes(sizeof(uint)),
       digit_values * position_size_});
}

void radix_sort::run(stream& on) const {
  const built_kernel& count = on.kernel(count_variant(on));
  const kernel_variant general = scatter_variant(on);
  const bool one_tile =
      !cut_.has_segments && on.suits(for_one_tile(general), [&](group_shape shape) {
        return cut_.chunk_length <= shape.tile();
      });
  const built_kernel& scatter = on.kernel(one_tile ? for_one_tile(general) : general);
  const index_t groups = job_.shape.count * cut_.chunks;
  operand keys_in = start(on, keys_);
  operand payload_in = start(on, payload_);

  for (int pass = 0; pass < passes_; ++pass) {
    const int left = passes_ - 1 - pass;
    const operand& keys_out = keys_.target(left);
    const operand& payload_out = payload_.target(left);
    const auto launch = [&](const built_kernel& kernel, const auto&... arguments) {
      const grid lanes =
          grid_of_lanes(on, job_.shape, {keys_out, keys_in, payload_out, payload_in});
      on.launch(kernel, groups, arguments..., lanes, on.notes_buffer(), cut_, tile_segments_,
                masks_of(job_.order), cl_int{(first_digit_ + pass) * digit_bits});
    };
    launch(count, keys_in.origin, keys_in.stride, counts_);
    opencl::run(on, summing(groups), scan_scratch_);
    launch(scatter, keys_out.origin, keys_out.stride, keys_in.origin, keys_in.stride,
           payload_out.origin, payload_out.stride, payload_in.origin, payload_in.stride,
           payload_size(job_), left == 0 ? job_.kept : job_.shape.length, counts_);
    keys_in = keys_out;
    payload_in = payload_out;
  }
}

}  // namespace stridewise::detail::opencl
