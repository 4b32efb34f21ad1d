#include "cuda/sort/bitonic/job.hpp"

#include "cuda/sort/key_codec.hpp"

#include <algorithm>
#include <bit>

namespace stridewise::detail::cuda {
namespace {

/// Where the slots of a tile end, if each holds `slot_size` bytes.
template <class Form>
int end_of_slots(int tile_bits, int slot_size = sizeof(typename Form::code)) {
  return Form::slots_offset + places_for(1 << tile_bits) * slot_size;
}

int bytes_for(int form, int tile_bits, int lane_bits, int word_size) {
  return with_network_form(form, [&]<class Form>(Form) {
    const bool trades = 1 << lane_bits > warp_slots;
    const int room = trades ? 4 * Form::traded * network_threads : 0;
    // A payload takes the slots once the sort is over, and may then spread into its room.
    return std::max(end_of_slots<Form>(tile_bits) + room, end_of_slots<Form>(tile_bits, word_size));
  });
}

}  // namespace

network_job::network_job(const sort_job& job, const kernel_loader& loader)
    : order(key_codec{job}.order),
      code_bits(static_cast<int>(std::bit_width(order.mask))),
      form(job.key_size == 8 ? 2 : static_cast<int>(job.stable)),
      key_size(static_cast<int>(job.key_size)),
      word_size(static_cast<int>(job.payload.size)),
      payload_words(static_cast<int>(job.payload.count)),
      writes_keys(job.keys_out.present()),
      numbers(!job.payload_in.present()) {
  static_assert(most_lane_bits < network_bits);
  const auto most_bytes = [&] { return shared_bytes(most_lane_bits) + segment_table_bytes; };
  if (most_bytes() > loader.shared_limit) --tile_bits;
  loader.require_shared_memory(most_bytes());
  room_offset =
      with_network_form(form, [&]<class Form>(Form) { return end_of_slots<Form>(tile_bits); });
}

int network_job::shared_bytes(int lane_bits) const {
  return bytes_for(form, tile_bits, lane_bits, numbers ? 0 : word_size);
}

index_t longest_for_network(const sort_job& job) {
  const index_t position_bits = job.stable ? most_lane_bits : 0;
  return 8 * job.key_size + position_bits <= 32 ? longest_network_lane : longest_lane_in_passes;
}

int most_shared_bytes(int form) {
  return bytes_for(form, network_bits, most_lane_bits, form == 0 ? 0 : sort_job::max_payload);
}

}  // namespace stridewise::detail::cuda
