// Several keys are packed into words of up to 64 bits, which are sorted from the last to the first.

#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"
#include "core/jobs/pack_keys.hpp"
#include "core/layout/queries.hpp"

#include <stridewise/argsort_by.hpp>

#include <algorithm>
#include <bit>
#include <string>

namespace stridewise::detail {
namespace {

constexpr const char* argsort_by_name = "argsort_by";

/// The codes that the keys stand for, from the most significant to the least. Each key has two
/// places, of which a real key leaves the second empty.
class code_list {
 public:
  explicit code_list(std::span<const sort_key> keys) : keys_(keys) {}

  std::size_t places() const { return 2 * keys_.size(); }
  const any_const_view& view(std::size_t place) const { return keys_[place / 2].view; }

  index_t size(std::size_t place) const {
    if (is_complex(view(place).dtype())) return view(place).element_size() / 2;
    return place % 2 == 0 ? view(place).element_size() : 0;
  }

  pack_step packing(std::size_t place, index_t word_size, index_t bytes_below) const {
    const sort_key& key = keys_[place / 2];
    pack_step step =
        packing_of(key.view.dtype(), {.order = key.order, .nans = key.nans}, place % 2);
    step.word_size = word_size;
    step.shift = static_cast<int>(8 * bytes_below);
    return step;
  }

 private:
  std::span<const sort_key> keys_;
};

/// Sorts by the last word of the codes before `end`, and returns where that word begins. Unless it
/// is the last word of all, `positions` holds the order that the later ones gave.
std::size_t sort_by_word(pipeline work, const code_list& codes, std::size_t end,
                         const any_view& positions, const argsort_by_options& options) {
  std::size_t begin = end;
  index_t bytes = 0;
  while (begin > 0 && bytes + codes.size(begin - 1) <= 8) bytes += codes.size(--begin);
  const auto word_size = static_cast<index_t>(std::bit_ceil(static_cast<std::size_t>(bytes)));
  const dtype type = find_dtype(number_kind::unsigned_, word_size);

  const auto pack = [&](const any_view& to) {
    index_t below = 0;
    for (std::size_t place = end; place-- > begin; below += codes.size(place)) {
      if (codes.size(place) == 0) continue;
      work.submit(make_map_job(codes.packing(place, word_size, below), to, codes.view(place)));
    }
  };
  const any_view words = work.reserve(positions, type, options.axis);
  sort_call call{.name = argsort_by_name,
                 .options = {.axis = options.axis, .segments = options.segments},
                 .keys = words,
                 .sorted = words};
  if (end == codes.places()) {
    pack(words);
    call.indices = positions;
  } else {
    pipeline brief = work;
    const any_view in_input_order = brief.reserve(words, type, options.axis);
    pack(in_input_order);
    brief.gather(in_input_order, positions, words, options.axis);
    call.values = positions;
  }
  sort_lanes(work, call);
  return begin;
}

}  // namespace

void argsort_by_steps(pipeline work, std::span<const sort_key> keys, const any_view& indices,
                      const argsort_by_options& options) {
  const auto& [axis, segments] = options;
  const bool has_nothing_to_compare = indices.extent(axis) == 1 && !segments;
  if (const auto& [view, order, nans] = keys.front();
      has_nothing_to_compare || (keys.size() == 1 && !is_complex(view.dtype()))) {
    const sort_options same{.axis = axis, .order = order, .nans = nans, .segments = segments};
    return sort_steps(work,
                      {.name = argsort_by_name, .options = same, .keys = view, .indices = indices});
  }
  const auto overwrites = [&](const any_const_view& input) { return work.overlap(input, indices); };
  const bool staged = !is_aligned(indices) || lanes_cross(indices, axis) ||
                      std::ranges::any_of(keys, overwrites, &sort_key::view) ||
                      (segments && overwrites(*segments));
  const any_view positions = staged ? work.reserve(indices, indices.format(), axis) : indices;
  const code_list codes{keys};
  for (std::size_t end = codes.places(); end > 0;) {
    end = sort_by_word(work, codes, end, positions, options);
  }
  work.copy(positions, indices);
}

void argsort_by(queue& q, std::span<const sort_key> keys, const any_view& indices,
                const argsort_by_options& options) {
  backend& device = *backend_of(q);
  const checker check{argsort_by_name, device};
  if (keys.empty()) check.refuse("keys is an empty list, but needs at least one key");
  const argument first{"keys[0]", keys.front().view};
  for (index_t number = 0; const sort_key& key : keys) {
    const std::string label = message("keys[", number++, "]");
    check_keys(check, {label.c_str(), key.view});
    check.same_shape({label.c_str(), key.view}, first);
  }
  const int axis = layout_of(first.view).resolve(argsort_by_name, options.axis);
  check_segments(check, options.segments, first.view);
  check.same_shape({"indices", indices}, first);
  check_indices(check, indices, indices.extent(axis));

  pipeline::run(argsort_by_name, device, [&](const pipeline& work) {
    indices.empty() ? check_offsets_of_nothing(work, options.segments)
                    : argsort_by_steps(work, keys, indices, {axis, options.segments});
  });
}

}  // namespace stridewise::detail
