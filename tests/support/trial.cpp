#include "support/trial.hpp"

#include <cstring>
#include <memory>
#include <set>

namespace {

std::optional<sw::any_view> placed_in(const std::optional<placement>& where, address base) {
  return where ? std::optional{where->in(base)} : std::nullopt;
}

std::vector<sw::sort_key> keys_of(const trial& made, address base) {
  std::vector<sw::sort_key> keys{{made.keys.in(base), made.options.order, made.options.nans}};
  for (const auto& [where, order, nans] : made.later_keys.value_or(std::vector<key_placement>{})) {
    keys.emplace_back(where.in(base), order, nans);
  }
  return keys;
}

}  // namespace

sort_views trial::in(address base) const {
  return {keys.in(base), placed_in(sorted, base), placed_in(indices, base),
          placed_in(values, base)};
}

sw::sort_options trial::options_in(address base) const {
  sw::sort_options placed = options;
  if (segments) placed.segments = segments->in(base);
  return placed;
}

void trial::run(sw::queue& q, address base) const {
  const sw::sort_options placed = options_in(base);
  if (top_k && sorted && indices) {
    sw::top_k(q, keys.in(base), sorted->in(base), indices->in(base),
              {options.axis, options.order, options.nans});
  } else if (place && sorted && indices) {
    sw::kth_value(q, keys.in(base), *place, sorted->in(base), indices->in(base),
                  {options.axis, options.order, options.nans});
  } else if (later_keys && indices) {
    sw::argsort_by(q, keys_of(*this, base), indices->in(base), {placed.axis, placed.segments});
  } else {
    sort_with_library(q, in(base), placed);
  }
}

testing::AssertionResult trial::matches_oracle(sw::queue& q,
                                               const std::function<void(address)>& work) const {
  testing::AssertionResult result = memory.same_after(q, work, [&](address base) {
    const sw::sort_options placed = options_in(base);
    if (later_keys && indices) {
      argsort_by_with_oracle(keys_of(*this, base), indices->in(base),
                             {placed.axis, placed.segments});
    } else {
      sort_with_oracle(in(base), placed, place.value_or(0));
    }
  });
  if (result) return result;

  const auto describe = [&](const char* name, const std::optional<placement>& where) {
    if (!where) return;
    result << "\n  " << name << ": " << name_of(where->format.dtype()) << " of "
           << where->format.size() << " bytes at " << where->offset << ", shape "
           << testing::PrintToString(where->extents) << ", strides "
           << testing::PrintToString(where->strides);
  };
  describe("keys", keys);
  describe("sorted", sorted);
  describe("indices", indices);
  describe("values", values);
  describe("segments", segments);
  return result << "\n  axis " << options.axis << (place ? ", place " + std::to_string(*place) : "")
                << (options.order == sw::order::descending ? ", descending" : "")
                << (options.nans == sw::nan_position::first ? ", NaNs first" : "")
                << (options.bits == sw::bit_range{} ? "" : ", some bits") << "\n";
}

testing::AssertionResult trial::matches_oracle(sw::queue& q) const {
  return matches_oracle(q, [&](address base) {
    run(q, base);
    q.wait();
  });
}

testing::AssertionResult trial::takes_scratch_before_it_writes(sw::device device) const {
  const auto allocator = std::make_shared<recording_allocator>(device);
  sw::queue q{device, allocator};
  const testing::AssertionResult supplied = matches_oracle(q);
  if (!supplied || allocator->requests.empty()) return supplied;
  if (allocator->requests.size() > 1 || allocator->outstanding != 0) {
    return testing::AssertionFailure() << allocator->requests.size() << " requests, of which "
                                       << allocator->outstanding << " were not given back";
  }
  allocator->allowed = 0;
  const auto refused = [&](address base) { EXPECT_THROW(run(q, base), sw::out_of_memory); };
  return memory.same_after(q, refused, [](address /*base*/) {});
}

void write_integers(const sw::any_view& to, const std::vector<index_t>& integers) {
  for (std::size_t i = 0; std::byte* element : elements_of(to)) {
    std::memcpy(element, &integers.at(i++), to.element_size());
  }
}

std::vector<index_t> beside(const std::vector<index_t>& edges) {
  std::set<index_t> sizes;
  for (const index_t edge : edges) sizes.insert({edge - 1, edge, edge + 1});
  return {sizes.begin(), sizes.end()};
}

std::vector<index_t> edge_sizes() {
  return beside({1,   4,    8,    16,   24,   32,   64,   128,  256,   512,   544,
                 992, 1024, 2048, 2555, 4096, 4599, 8192, 8687, 15841, 16384, 65536});
}
