#include "support/key_list.hpp"
#include "support/numbers.hpp"
#include "support/scene.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace {

using sw::dtype;
using testing::AssertionResult;
using testing::ElementsAre;

struct search {
  dtype table_type = dtype::int32;
  dtype value_type = table_type;
  extent_list lanes{};  ///< None if one table serves all values.
  index_t length = 0;
  extent_list values{};  ///< The extents that follow those of the lanes.
  std::optional<index_t> parts{};
  pattern keys = pattern::uniform;
  bool values_in_order = false;
  arrangement layout = arrangement::dense;
  sw::order order = sw::order::ascending;
  sw::nan_position nans = sw::nan_position::last;
};

/// NumPy compares integers exactly, unless one is a `uint64` and the other has a sign. All else
/// that it promotes either fits in a `double` or is rounded to one.
key_reading promoted(const search& wanted) {
  const dtype a = wanted.table_type;
  const dtype b = wanted.value_type;
  const auto rounds = [](dtype one, dtype other) {
    const bool has_sign = !is_unsigned(other) && other != dtype::boolean;
    return is_complex(one) || fields_of(one).exponent > 0 || (one == dtype::uint64 && has_sign);
  };
  return {.order = wanted.order,
          .nans = wanted.nans,
          .as_double = rounds(a, b) || rounds(b, a),
          .as_complex = is_complex(a) || is_complex(b)};
}

slices keys_of(const sw::any_view& view, const search& wanted) {
  return {view, 0, view.rank() - (wanted.parts ? 1 : 0)};
}

/// Sorts every `length` keys.
void sort_lanes(const sw::any_view& view, index_t length, const search& wanted) {
  std::vector<std::byte> bytes(view.size() * view.element_size() + 1);
  const sw::any_view copy{bytes.data(), view.format(), view.extents()};
  sw::queue host{sw::device{"cpu"}};
  sw::copy(host, view, copy);
  const slices from = keys_of(copy, wanted);
  const slices to = keys_of(view, wanted);
  const key_list list{from, promoted(wanted)};
  for (index_t next = 0; next < list.size();) {
    for (const index_t position : list.sorted_positions(next, next + length)) {
      to.assign(next++, from, position);
    }
  }
}

class searchsorted : public with_scenes {
 protected:
  /// Makes most values as near to a key of their table as their type allows.
  void draw_from_tables(const slices& values, const slices& table, const search& wanted) {
    const dtype part = sw::detail::part_of(table.dtype());
    const index_t each = product_of(wanted.values);
    for (index_t i = 0; i < values.size() && wanted.length > 0; ++i) {
      if (below(4) == 0) continue;
      const index_t key = i / each * wanted.length + below(wanted.length);
      const index_t parts = coin() ? values.width() : below(values.width() + 1);
      for (index_t j = 0; j < parts; ++j) {
        if (values.dtype() == table.dtype()) {
          std::memcpy(values.at(i, j), table.at(key, j), size_of(table.dtype()));
        } else {
          write_near(values.at(i, j), values.dtype(), number_at(table.at(key, j), part));
        }
      }
    }
  }

  AssertionResult searches(const search& wanted) {
    scene views{maker, wanted.layout};
    const extent_list parts = wanted.parts ? extent_list{*wanted.parts} : extent_list{};
    placement table = views.add_keys("sorted", wanted.table_type,
                                     joined(wanted.lanes, {wanted.length}, parts), wanted.keys);
    placement values = views.add_keys("values", wanted.value_type,
                                      joined(wanted.lanes, wanted.values, parts), wanted.keys);
    const placement left = views.add_indices("left", joined(wanted.lanes, wanted.values));
    const placement right = views.add_indices("right", left.extents);
    const index_t each = product_of(wanted.values);
    sort_lanes(views.before(table), wanted.length, wanted);
    draw_from_tables(keys_of(views.before(values), wanted), keys_of(views.before(table), wanted),
                     wanted);
    if (wanted.values_in_order) sort_lanes(views.before(values), each, wanted);
    views.sometimes_broadcast(values);
    if (!wanted.parts) views.sometimes_broadcast(table);

    const auto work = [&](address at) {
      sw::searchsorted_options options{sw::side::left, wanted.order, wanted.nans,
                                       wanted.parts.has_value()};
      sw::searchsorted(q(), table.in(at), values.in(at), left.in(at), options);
      options.side = sw::side::right;
      sw::searchsorted(q(), table.in(at), values.in(at), right.in(at), options);
    };
    const auto model = [&](address at) {
      const key_list keys{keys_of(views.before(table), wanted), promoted(wanted)};
      const key_list sought{keys_of(views.before(values), wanted), promoted(wanted)};
      const slices lefts{left.in(at)};
      const slices rights{right.in(at)};
      std::vector<int> places(wanted.length);
      std::iota(places.begin(), places.end(), 0);
      for (index_t i = 0; i < sought.size(); ++i) {
        const auto key_at = [&](int place) { return keys[i / each * wanted.length + place]; };
        lefts.assign(
            i, std::ranges::lower_bound(places, sought[i], precedes, key_at) - places.begin());
        rights.assign(
            i, std::ranges::upper_bound(places, sought[i], precedes, key_at) - places.begin());
      }
    };
    return views.same_after(q(), work, model)
           << "pattern " << static_cast<int>(wanted.keys)
           << (wanted.order == sw::order::descending ? ", descending" : "")
           << (wanted.nans == sw::nan_position::first ? ", NaNs first" : "")
           << (wanted.parts ? ", by rows" : "") << (wanted.values_in_order ? ", in order" : "");
  }

  /// With any layout and order, and one table or several.
  search any_search(dtype table_type, dtype value_type, index_t most) {
    search made{table_type, value_type};
    made.lanes = any_shape(coin() ? 0 : 1 + coin(), 40);
    most /= product_of(made.lanes) + 1;
    made.length = any_shape(1, most).front();
    made.values = any_shape(made.lanes.empty() ? static_cast<int>(below(4)) : 1, most);
    made.keys = coin() ? pattern::specials : any_pattern();
    made.layout = maker.any_layout();
    made.order = coin() ? sw::order::ascending : sw::order::descending;
    made.nans = coin() ? sw::nan_position::last : sw::nan_position::first;
    return made;
  }

  template <class Key, class Value>
  std::vector<int> places(const std::vector<Key>& table, const std::vector<Value>& values,
                          sw::side side = sw::side::left) {
    sw::array<int> found{q(), values.size()};
    sw::searchsorted(q(), upload(table), upload(values), found, {side});
    return download(found);
  }
};
SUITE_WITH_SCENES(searchsorted);

TEST_P(searchsorted, zeros_tie_and_so_do_nans) {
  const std::vector<float> table{-1, -0.0F, 0, INFINITY, NAN, -NAN};
  const std::vector<float> values{0, -0.0F, -NAN, INFINITY, -5};
  EXPECT_THAT(places(table, values), ElementsAre(1, 1, 4, 3, 0));
  EXPECT_THAT(places(table, values, sw::side::right), ElementsAre(3, 3, 6, 4, 0));
}

TEST_P(searchsorted, different_types_are_promoted_as_in_numpy) {
  constexpr std::int64_t big = std::int64_t{1} << 53;
  EXPECT_THAT((places<std::uint8_t, std::int8_t>({0, 200}, {-56, 100})), ElementsAre(0, 1));
  EXPECT_THAT((places<std::uint32_t, int>({0, 4000000000}, {-1, 5})), ElementsAre(0, 1));
  EXPECT_THAT((places<int, float>({1, 2, (1 << 24) + 1}, {1.5F, 0x1p24F}, sw::side::right)),
              ElementsAre(1, 2));
  EXPECT_THAT((places<float, double>({0.1F}, {0.1}, sw::side::right)), ElementsAre(0));
  EXPECT_THAT((places<std::int64_t, std::int64_t>({big}, {big + 1})), ElementsAre(1));
  EXPECT_THAT((places<std::int64_t, std::uint64_t>({big}, {big + 1})), ElementsAre(0));
}

TEST_P(searchsorted, tables_across_the_edges_of_tiles) {
  for (const index_t length : tile_edges()) {
    for (const index_t values : {3, 5000}) {
      ASSERT_TRUE(searches({.table_type = coin() ? dtype::float32 : dtype::int64,
                            .length = length,
                            .values = {values},
                            .keys = coin() ? pattern::uniform : pattern::runs_of_fifty}));
    }
  }
}

TEST_P(searchsorted, values_across_the_edges_of_tiles) {
  for (const index_t values : tile_edges()) {
    ASSERT_TRUE(searches({.length = coin() ? 100 : 20000,
                          .values = {values},
                          .values_in_order = coin(),
                          .layout = arrangement::spaced}));
  }
}

TEST_P(searchsorted, each_lane_has_its_own_table) {
  for (const index_t length : {0, 1, 7, 33, 1025, 9000}) {
    for (const index_t values : {1, 5, 300, 5000}) {
      ASSERT_TRUE(searches({.lanes = {2 + 20000 / (length + values)},
                            .length = length,
                            .values = {values},
                            .layout = maker.any_layout()}));
    }
  }
}

TEST_P(searchsorted, random_keys_of_every_type) {
  for (const dtype type : sw::all_dtypes) {
    for (int repeat = 0; repeat < 10 && type != dtype::opaque; ++repeat) {
      ASSERT_TRUE(searches(any_search(type, type, repeat < 2 ? 40000 : 4000)));
    }
  }
}

TEST_P(searchsorted, random_keys_of_every_pair_of_types) {
  const auto is_number = [](dtype type) { return type != dtype::opaque && type != dtype::time64; };
  for (const dtype table_type : sw::all_dtypes) {
    for (const dtype value_type : sw::all_dtypes) {
      if (!is_number(table_type) || !is_number(value_type)) continue;
      search wanted = any_search(table_type, value_type, 500);
      ASSERT_TRUE(searches(wanted));
      wanted.lanes = {};
      wanted.length = 100;
      wanted.values = {100};
      wanted.keys = coin() ? pattern::heavy_tail : pattern::normal_reals;
      ASSERT_TRUE(searches(wanted));
    }
  }
}

TEST_P(searchsorted, random_rows_are_compared_part_by_part) {
  for (int repeat = 0; repeat < 120; ++repeat) {
    const dtype type = maker.any_type();
    search wanted =
        any_search(type, type != dtype::time64 && below(4) == 0 ? dtype::int16 : type, 4000);
    wanted.parts = maker.one_of(std::array{0, 1, 2, 2, 3, 3, 4, 5, 8, 17});
    wanted.keys = coin() ? pattern::specials : pattern::two_values;
    ASSERT_TRUE(searches(wanted));
  }
}

TEST_P(searchsorted, long_lists_of_values) {
  for (const dtype type : {dtype::uint8, dtype::float16, dtype::float32, dtype::int64}) {
    for (const index_t length : {1, 1000, 70001}) {
      ASSERT_TRUE(searches({.table_type = type,
                            .length = length,
                            .values = length == 1000 ? extent_list{87383, 3} : extent_list{1 << 18},
                            .keys = length == 1000 ? pattern::specials : pattern::half_equal,
                            .layout = coin() ? arrangement::dense : arrangement::spaced,
                            .order = coin() ? sw::order::ascending : sw::order::descending}));
    }
  }
}

TEST_P(searchsorted, long_lists_in_tables_that_just_fill_a_level_of_a_tree) {
  for (const dtype type : {dtype::uint32, dtype::uint64}) {
    const index_t in_fast_memory = 65536 / size_of(type);
    for (const index_t length : beside({in_fast_memory, in_fast_memory * 32 / size_of(type)})) {
      ASSERT_TRUE(searches({type, type, {}, length, {(1 << 18) + 1}, {}, pattern::ascending}));
    }
  }
}

TEST_P(searchsorted, long_tables_with_few_and_many_values) {
  for (const index_t length : beside({1 << 18})) {
    ASSERT_TRUE(searches({.table_type = dtype::float32,
                          .length = length,
                          .values = {300000},
                          .keys = coin() ? pattern::normal_reals : pattern::runs_of_fifty,
                          .values_in_order = length % 2 == 0}));
  }
  const auto large = [](dtype type, index_t values) {
    return search{type, type, {}, 3000017, {values}, {}, pattern::ascending};
  };
  ASSERT_TRUE(searches(large(dtype::uint64, 100)));
  ASSERT_TRUE(searches(large(dtype::uint32, 1100000)));
}

TEST_P(searchsorted, a_table_that_is_not_sorted_gives_positions_within_it) {
  for (const index_t length : {1, 2, 33, 5000, 300000}) {
    for (const index_t count : {10, 270000}) {
      scene views{maker, arrangement::dense};
      const placement table = views.add("sorted", dtype::float32, {length});
      const placement values = views.add("values", dtype::float32, {count});
      const auto work = [&](address at) {
        sw::array<index_t> found{q(), count};
        sw::fill(q(), found, -1);
        sw::searchsorted(q(), table.in(at), values.in(at), found,
                         {coin() ? sw::side::left : sw::side::right});
        const auto [least, greatest] = std::ranges::minmax(download(found));
        EXPECT_GE(least, 0) << length << " keys";
        EXPECT_LE(greatest, length);
      };
      ASSERT_TRUE(views.same_after(q(), work, [](address) {}));
    }
  }
}

TEST_P(searchsorted, the_output_may_be_an_input) {
  constexpr int size = 70000;
  std::vector<int> evens(size);
  for (int i = 0; i < size; ++i) evens[i] = 2 * i;
  auto table = upload(evens);
  auto values = upload(evens);
  sw::searchsorted(q(), table, values, values.view().reversed(0));
  sw::searchsorted(q(), table, table.view().reversed(0), table);
  for (int i = 0; i < size; ++i) evens[i] = size - 1 - i;
  EXPECT_TRUE(download(values) == evens);
  EXPECT_TRUE(download(table) == evens);
}

}  // namespace
