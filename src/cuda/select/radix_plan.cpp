#include "cuda/select/radix_plan.hpp"

#include "core/layout/scratch_layout.hpp"

#include <algorithm>

namespace stridewise::detail::cuda {

radix_plan::radix_plan(const candidates& from, request wanted, const kernel_loader& loader,
                       address scratch)
    : targets(wanted.targets),
      bin_bits(histogram_bits - bits_for(targets)),
      // The first pass only guesses at the keys' range, so it promises nothing unless they are
      // bytes.
      most_passes(
          from.key_size == 1 ? 1 : 1 + static_cast<int>(divide_up(8L * from.key_size, bin_bits))) {
  const lanes& shape = from.shape;
  const bool shares = wanted.may_share && shape.length > longest_unshared_lane;
  const index_t wanted_chunks =
      shares ? std::max<index_t>(index_t{select_blocks} * loader.processors / shape.count, 1) : 1;
  chunk_length = std::min(divide_up(divide_up(shape.length, wanted_chunks), shortest_select_chunk) *
                              shortest_select_chunk,
                          longest_select_chunk);
  chunks = static_cast<int>(divide_up(shape.length, chunk_length));
  blocks = shape.count * chunks;
  require<limit_error>(wanted.may_share || chunks == 1, "top_k: a block cannot select from ",
                       shape.length, " keys; the most is ", longest_select_chunk);
  if (chunks > 1) {
    layout = radix_layout::shared_lanes;
  } else {
    layout =
        shape.count <= loader.processors ? radix_layout::large_blocks : radix_layout::small_blocks;
  }

  if (layout == radix_layout::large_blocks) {
    cached_tiles = static_cast<int>(
        std::min<index_t>(most_cached_tiles(loader),
                          divide_up(shape.length * std::max(from.key_size, 4), large_tile_bytes)));
  }

  const bool is_wide = from.key_size == 8;
  scratch_layout parts;
  const auto take = [&](index_t count, std::size_t size) {
    return (scratch + parts.add(count, static_cast<index_t>(size))).pointer();
  };
  if (chunks > 1) {
    shared_lanes = take(shape.count, is_wide ? sizeof(shared_lane<std::uint64_t>)
                                             : sizeof(shared_lane<std::uint32_t>));
    chunk_states = reinterpret_cast<chunk_state*>(take(blocks, sizeof(chunk_state)));
    cleared_bytes = parts.bytes();
  }
  const index_t code_size = is_wide ? 8 : 4;
  const index_t room = shape.size() * from.key_size / scratch_parts - parts.bytes();
  if (wanted.may_list && most_passes > 1 && room > 0) {
    list_capacity = static_cast<int>(room / blocks / code_size / warp_threads * warp_threads);
    lists = take(blocks * list_capacity, code_size);
  }
  scratch_bytes = parts.bytes();
}

}  // namespace stridewise::detail::cuda
