#include "opencl/select/radix_select.hpp"

#include "opencl/tuning.hpp"

#include <algorithm>
#include <string>

namespace stridewise::detail::opencl {
namespace {

/// At least what a `search_storage` takes besides its counts and its teams.
constexpr index_t search_storage_bytes = 4608;

index_t room_for_bins(const stream& on) {
  const index_t room = on.device().limits.local_memory_bytes / local_bytes_for_a_bin;
  return std::clamp(power_at_most(room), fewest_bins, most_bins);
}

}  // namespace

radix_select::radix_select(const stream& on, const select_job& job, index_t places, address scratch,
                           scratch_layout& parts)
    : job_(job) {
  const index_t length = job.shape.length;
  const candidate_groups& groups = job.groups;
  plan_.length = length;
  plan_.key_stride = job.keys.stride;
  plan_.groups = {groups.numbers.stride, groups.numbers.present() ? job.k : 0, groups.tail,
                  groups.bits};
  plan_.chunk_length = chunk_length(on);
  plan_.chunks = static_cast<uint>(divide_up(length, plan_.chunk_length));
  plan_.places = static_cast<uint>(places);

  const index_t useful_bins = chunks() > 1 ? length / lane_bytes_for_a_bin * job.key_size : length;
  const index_t bins = std::clamp(power_at_most(useful_bins), fewest_bins, room_for_bins(on));
  plan_.bin_bits = bits_for(bins);
  if (chunks() == 1) return;
  plan_.search_bytes = index_t{sizeof(shared_search)} + bins * index_t{sizeof(ulong)};
  searches_ = scratch + parts.add(job.shape.count, plan_.search_bytes);
}

index_t radix_select::chunk_length(const stream& on) const {
  const lanes& shape = job_.shape;
  if (shape.length < std::max(shortest_shared_lane, smallest_shared_lane / job_.key_size)) {
    return shape.length;
  }
  const kernel_variant counting = variant(on, "select/count_bins.cl", "count_bins");
  const index_t step = counting.is_serial ? exact_serial_chunk : on.largest_shape(counting).tile();
  const index_t groups = searching_groups_for_a_processor * on.device().processors;
  const index_t chunks = std::max<index_t>(groups / shape.count, 1);
  return std::min(divide_up(shape.length, chunks * step) * step, longest_chunk);
}

int radix_select::most_passes() const {
  const index_t bits_after_first = std::max<index_t>(8 * job_.key_size - plan_.bin_bits, 0);
  return 1 + static_cast<int>(divide_up(bits_after_first, plan_.bin_bits - bits_for(plan_.places)));
}

kernel_variant radix_select::variant(const stream& on, std::string_view file, const char* name,
                                     bool finds_quantiles, index_t count_size) const {
  const index_t bins = room_for_bins(on);
  const macros sizes = macros{}
                           .with("BITS", word_type(job_.key_size))
                           .with("COUNT", word_type(count_size))
                           .with("MOST_BINS", std::to_string(bins));
  return on.serial_if_faster(
      {.file = file,
       .name = name,
       .defines = finds_quantiles ? sizes.with("QUANTILES") : sizes,
       .items = items_for(job_.key_size),
       .local_bytes_each = team_bytes(count_size),
       .local_bytes_once = (bins + bins / 32) * count_size + search_storage_bytes,
       .serial_items = items_for(job_.key_size)});
}

}  // namespace stridewise::detail::opencl
