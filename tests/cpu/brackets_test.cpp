// What a sample hardly ever leads to: places outside their brackets, and too little room.

#include "cpu/select/brackets.hpp"

#include "support/keys.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace {

namespace sw = stridewise;
using namespace sw::detail;
using sw::index_t;

template <class Key>
void check_every_pattern(index_t capacity, double margin) {
  constexpr index_t length = 20000;
  constexpr index_t samples = 400;
  const std::vector<index_t> places{0, 1, 700, 9999, 10000, 10300, 15000, length - 1};
  const auto order = make_key_order(sw::dtype_of_v<Key>, {}).template as<Key>();
  std::mt19937_64 random;
  for (int kind = 0; kind < pattern_count; ++kind) {
    std::vector<Key> keys(length);
    fill_keys(sw::view{keys}, static_cast<pattern>(kind), random);
    const cpu::lane_reader<Key> lane{{.length = length}, {address_of(keys.data()), sizeof(Key)}, 0};
    // The last word is a guard.
    std::vector<Key> room(2 * capacity + 1, 7);
    const cpu::worker_set workers{reinterpret_cast<std::byte*>(room.data()), 0, 1 + kind % 3};
    std::vector<Key> found(places.size());
    cpu::bracket_search<Key>{lane, order, workers, capacity}.find(places, found.data(), samples,
                                                                  margin);
    std::ranges::sort(keys);
    for (std::size_t i = 0; i < places.size(); ++i) {
      ASSERT_EQ(found[i], keys[places[i]]) << "pattern " << kind << ", place " << places[i];
    }
    ASSERT_EQ(room.back(), 7);
  }
}

TEST(cpu_brackets, a_place_outside_its_bracket_is_still_found) {
  check_every_pattern<std::uint32_t>(20000, 0.3);
  check_every_pattern<std::uint64_t>(20000, 0);
}

TEST(cpu_brackets, those_that_do_not_fit_together_take_several_passes) {
  check_every_pattern<std::uint32_t>(9000, cpu::tuning::bracket_margin);
}

TEST(cpu_brackets, one_that_does_not_fit_is_searched_without_room) {
  check_every_pattern<std::uint64_t>(400, cpu::tuning::bracket_margin);
}

}  // namespace
