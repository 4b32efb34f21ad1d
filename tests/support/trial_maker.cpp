#include "support/trial_maker.hpp"

#include <algorithm>
#include <cmath>

namespace {

/// Patterns that leave ties for a later key to break.
constexpr std::array tied_patterns{
    pattern::specials,      pattern::specials,   pattern::two_values,   pattern::all_equal,
    pattern::runs_of_fifty, pattern::half_equal, pattern::powers_of_two};

bool holds(sw::dtype type, index_t number) {
  return size_of(type) == 8 || number >> (8 * size_of(type) - (is_unsigned(type) ? 0 : 1)) == 0;
}

}  // namespace

index_t trial_maker::size_up_to(index_t limit) {
  const double fraction = std::uniform_real_distribution{}(random);
  return static_cast<index_t>(std::pow(static_cast<double>(limit), fraction));
}

sw::dtype trial_maker::any_type() {
  return below(8) == 0 ? one_of(complex_types) : one_of(key_types);
}

trial trial_maker::make(const std::vector<index_t>& shape, const recipe& wanted) {
  using enum sort_kind;
  constexpr std::array calls{sort, sort_copy, argsort, sort_with_indices, sort_by_key, sort_by_key};
  constexpr std::array index_types{sw::dtype::int32, sw::dtype::uint32, sw::dtype::int64,
                                   sw::dtype::uint64};
  const sort_kind call = wanted.call.value_or(one_of(calls));
  const sw::dtype type = wanted.type.value_or(one_of(key_types));
  const auto rank = static_cast<int>(shape.size());

  trial made;
  made.top_k = call == top_k;
  if (call == kth_value) made.place = wanted.k;
  const bool selects = call == top_k || call == kth_value;
  made.options.axis = wanted.axis.value_or(static_cast<int>(below(2 * rank) - rank));
  made.options.order = any_order();
  made.options.nans = any_nans();
  if (is_unsigned(type) && !selects && call != argsort_by && below(3) == 0) {
    made.options.bits.end = static_cast<int>(below(8 * size_of(type) + 1));
    made.options.bits.begin = static_cast<int>(below(made.options.bits.end + 1));
  }

  made.keys = add(made, type, shape, wanted.layout);
  std::vector<index_t> output_shape = shape;
  if (selects) output_shape[(made.options.axis + rank) % rank] = made.top_k ? wanted.k : 1;
  if (call == sort_copy || call == sort_with_indices || selects) {
    const bool in_place = output_shape == shape && below(4) == 0;
    made.sorted = in_place ? made.keys : add(made, type, output_shape, wanted.layout);
  }
  if (call == argsort || call == sort_with_indices || call == argsort_by || selects) {
    made.indices = add(made, one_of(index_types), output_shape, wanted.layout);
  }
  if (call == sort_by_key) add_values(made, wanted);
  if (call == argsort_by) add_later_keys(made, wanted);

  const pattern kind =
      call == argsort_by ? one_of(tied_patterns) : static_cast<pattern>(below(pattern_count));
  fill_keys(made.memory.on_host(made.keys), wanted.keys.value_or(kind), random);
  return made;
}

trial trial_maker::make_segments(const std::vector<index_t>& lengths, const recipe& wanted) {
  std::vector<index_t> offsets{below(2) == 0 ? 0 : below(20)};
  for (const index_t length : lengths) offsets.push_back(offsets.back() + length);
  trial made = make({offsets.back() + (below(2) == 0 ? 0 : below(20))}, wanted);
  sw::dtype type = one_of(integer_types);
  while (!holds(type, offsets.back())) type = one_of(integer_types);
  add_offsets(made, offsets, type, wanted.layout);
  return made;
}

std::vector<index_t> trial_maker::mixed_lengths(index_t count, index_t longest) {
  std::vector<index_t> lengths(count);
  for (index_t& length : lengths)
    length = size_up_to(below(4) == 0 ? longest : std::min<index_t>(longest, 20)) - 1;
  return lengths;
}

void trial_maker::add_offsets(trial& made, const std::vector<index_t>& offsets, sw::dtype type,
                              arrangement layout) {
  made.segments = add(made, type, {std::ssize(offsets)}, layout);
  write_integers(made.memory.on_host(*made.segments), offsets);
}

placement trial_maker::add(trial& made, sw::element_format format,
                           const std::vector<index_t>& extents, arrangement layout) {
  if (layout == arrangement::dense) return made.memory.add(format, extents);
  if (layout == arrangement::shuffled) return made.memory.add_shuffled(format, extents, random);
  return made.memory.add(format, extents, random_spacing(random, format.size()));
}

void trial_maker::add_values(trial& made, const recipe& wanted) {
  constexpr std::array value_sizes{1, 2, 3, 4, 4, 4, 5, 6, 7, 8, 8, 8, 9, 12, 16, 40};
  const index_t size = wanted.value_size.value_or(one_of(value_sizes));
  std::vector<index_t> extents = made.keys.extents;
  if (!wanted.value_size && below(6) == 0) extents.push_back(below(4));
  const placement values = add(made, {sw::dtype::opaque, size}, extents, wanted.layout);
  made.values = values;

  const index_t room = size - made.keys.format.size();
  if (!wanted.value_size && room >= 0 && extents.back() > 0 && below(4) == 0) {
    made.keys.offset = values.offset + below(room + 1);
    std::copy_n(values.strides.begin(), made.keys.strides.size(), made.keys.strides.begin());
  }
}

void trial_maker::add_later_keys(trial& made, const recipe& wanted) {
  std::vector<key_placement> keys;
  for (index_t left = wanted.key_count.value_or(2 + below(3)) - 1; left > 0; --left) {
    const placement key = add(made, any_type(), made.keys.extents, wanted.layout);
    const bool varied = left == 1 && below(2) == 0;
    fill_keys(made.memory.on_host(key), varied ? pattern::uniform : one_of(tied_patterns), random);
    keys.push_back({key, any_order(), any_nans()});
  }
  made.later_keys = keys;
}
