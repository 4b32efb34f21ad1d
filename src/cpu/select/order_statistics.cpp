#include "cpu/select/order_statistics.hpp"

#include "core/layout/scratch_layout.hpp"
#include "cpu/select/brackets.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/sort/counting.hpp"
#include "cpu/sort/presorted.hpp"
#include "cpu/sort/words.hpp"

#include <algorithm>
#include <functional>

namespace stridewise::detail::cpu {
namespace {

template <class Key, class Word>
void select_among_all(const lane_reader<Key>& lane, const coder<Key>& code,
                      std::span<const index_t> places, Word* found, Word* room) {
  lane.for_each_block({0, lane.length()}, [&](const Key* keys, index_range block) {
    code.encode(keys, room + block.begin, block.size());
  });
  select_words(room, room + lane.length(), lane.length(), places, found);
}

template <class Key, class Word>
void select_by_histogram(const lane_reader<Key>& lane, const coder<Key>& code,
                         std::span<const index_t> places, Word* found, worker_set all) {
  const worker_set workers = all.enough_for(lane.length() / 4);
  workers.for_each_range(lane.length(), [&](worker_set own, index_t begin, index_t end) {
    const histogram<Key> counts{own};
    lane.for_each_block(
        {begin, end}, [&](const Key* keys, index_range block) { counts.add(keys, block.size()); });
  });
  const index_t* const totals = histogram<Key>::totals(workers);
  Word next = 0;
  index_t below_next = 0;
  for (const index_t place : places) {
    while (below_next <= place) below_next += totals[code.decode(next++)];
    *found++ = next - 1;
  }
}

}  // namespace

template <class Key>
order_statistics<Key>::order_statistics(const lanes& shape, const key_order<Key>& order,
                                        index_t clusters)
    : shape_(&shape),
      order_(order),
      one_at_a_time_(shape.count == 1 || shape.length > tuning::longest_serial_lane),
      capacity_(shape.length) {
  constexpr index_t bytes_per_code = 2 * sizeof(word);
  const index_t budget = std::max(shape.size() / tuning::input_per_scratch * index_t{sizeof(Key)},
                                  tuning::least_selection_budget);
  scratch_layout buffer;
  if constexpr (sizeof(Key) < sizeof(word)) {
    if (shape.length >= histogram<Key>::fewest) {
      method_ = method::histogram;
      buffer.add(histogram<Key>::bytes);
      capacity_ = 0;
    }
  } else if (shape.length > tuning::longest_unsampled) {
    samples_ = samples_for(shape.length, clusters);
    const index_t bracketed = clusters * room_for_bracket(shape.length, samples_);
    if (bracketed < shape.length / 2 || shape.length > budget / bytes_per_code) {
      method_ = method::brackets;
      capacity_ = std::min(bracketed, budget / bytes_per_code);
    }
  }
  buffer.add(capacity_, bytes_per_code);
  copy_offset_ = buffer.add(copies() ? shape.length : 0, sizeof(Key));
  buffer_bytes_ = buffer.bytes();

  const index_t busy = one_at_a_time_ ? shape.length / elements_per_thread
                                      : std::min(shape.count, shape.size() / elements_per_thread);
  workers_ = std::clamp<index_t>(is_shared() ? busy : std::min(busy, budget / buffer_bytes_), 1,
                                 tuning::most_workers);
}

template <class Key>
void order_statistics<Key>::find(const lane_reader<Key>& lane, std::span<const index_t> places,
                                 word* found, worker_set workers) const {
  const coder<Key> code{order_, false};
  const auto is_in_order = [&](auto compare) {
    return lane.is_dense() && is_presorted(lane.span(), code, workers, compare);
  };
  if (is_in_order(std::less_equal{})) {
    for (const index_t place : places) *found++ = code(lane[place]);
  } else if (is_in_order(std::greater_equal{})) {
    for (const index_t place : places) *found++ = code(lane[lane.length() - 1 - place]);
  } else if (method_ == method::quickselect) {
    select_among_all(lane, code, places, found, workers.buffer<word>());
  } else if constexpr (sizeof(Key) < sizeof(word)) {
    select_by_histogram(lane, code, places, found, workers);
  } else {
    bracket_search<Key>{lane, order_, workers, capacity_}.find(places, found, samples_);
  }
}

template class order_statistics<std::uint8_t>;
template class order_statistics<std::uint16_t>;
template class order_statistics<std::uint32_t>;
template class order_statistics<std::uint64_t>;

}  // namespace stridewise::detail::cpu
