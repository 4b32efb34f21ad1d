// The least code of each block of a lane, and then a second look at the first block that has the
// least of all. No loop branches on a key.

#include "cpu/select/best_key.hpp"

#include "core/host/threads.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/select/code_range.hpp"
#include "cpu/select/lane_reader.hpp"
#include "cpu/select/results.hpp"
#include "cpu/simd.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

namespace stridewise::detail::cpu {
namespace {

template <class Key>
Key least_code(const Key* keys, index_t size, const key_order<Key> order) {
  Key least = std::numeric_limits<Key>::max();
#pragma GCC unroll 2
  for (index_t i = 0; i < size; ++i) least = std::min(least, order.encode(keys[i]));
  return least;
}

/// Positions have the width of the keys, so that both fill a vector alike.
template <class Key>
index_t first_up_to(Key high, const Key* keys, index_t size, const key_order<Key> order) {
  static_assert(tuning::block - 1 <= std::numeric_limits<Key>::max());
  const auto last = static_cast<Key>(size - 1);
  Key first = last;
  Key position = 0;
  for (index_t i = 0; i < size; ++i, ++position) {
    const Key own = order.encode(keys[i]) <= high ? position : last;
    first = std::min(own, first);
  }
  return static_cast<index_t>(first);
}

/// A `canonical` code and the candidate that has it. The least of these is the best key.
template <class Key>
using contender = std::pair<Key, index_t>;

template <class Key>
contender<Key> find_best(const lane_reader<Key>& lane, index_range range,
                         const key_order<Key>& order) {
  key_block<Key> room;
  Key best = std::numeric_limits<Key>::max();
  index_range best_block{range.begin, range.begin + 1};
  for (index_t first = range.begin; first < range.end; first += tuning::block) {
    const index_range block{first, std::min(first + tuning::block, range.end)};
    const Key* const keys = lane.read(block, room);
    prefetch_next_page(keys, block.size() * sizeof(Key));
    const Key least = order.join_ties(least_code(keys, block.size(), order));
    if (least < best) best_block = block;
    best = std::min(best, least);
  }
  const Key high = code_range<Key>::ties_of(order, best).high;
  const Key* const keys = lane.read(best_block, room);
  return {best, best_block.begin + first_up_to(high, keys, best_block.size(), order)};
}

template <class Key>
void write_best(const select_job& job, index_t lane, const lane_reader<Key>& keys,
                contender<Key> best) {
  write_index(job.shape.start(job.indices, lane), job.index_size, keys.position_of(best.second));
  if (job.values.present()) *job.shape.walk<Key>(job.values, lane) = keys[best.second];
}

/// Each thread takes whole lanes.
template <class Key>
void search_lanes(const select_job& job) {
  parallel_ranges(threads_for(job.shape.size()), job.shape.count, [&](index_t begin, index_t end) {
    with_wide_vectors([&] {
      const key_order<Key> order = job.order.as<Key>();
      for (index_t lane = begin; lane < end; ++lane) {
        const lane_reader<Key> keys{job, lane};
        write_best(job, lane, keys, find_best(keys, {0, keys.length()}, order));
      }
    });
  });
}

/// Each thread takes a part of one lane.
template <class Key>
void search_together(const select_job& job, index_t lane) {
  const lane_reader<Key> keys{job, lane};
  contender<Key> best{std::numeric_limits<Key>::max(), 0};
  std::mutex guard;
  parallel_ranges(threads_for(keys.length() / 4), keys.length(), [&](index_t begin, index_t end) {
    contender<Key> own;
    with_wide_vectors([&] { own = find_best(keys, {begin, end}, job.order.as<Key>()); });
    const std::scoped_lock lock{guard};
    best = std::min(best, own);
  });
  write_best(job, lane, keys, best);
}

}  // namespace

void select_best_keys(const select_job& job) {
  with_unsigned(job.key_size, [&]<class Key>(Key) {
    if (job.shape.length <= tuning::longest_serial_lane) return search_lanes<Key>(job);
    for (index_t lane = 0; lane < job.shape.count; ++lane) search_together<Key>(job, lane);
  });
}

}  // namespace stridewise::detail::cpu
