// unique and reduce_by_key.

#include "support/key_list.hpp"
#include "support/numbers.hpp"
#include "support/scene.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace {

using sw::dtype;
using sw::op;
using testing::AssertionResult;
using testing::ElementsAre;

/// Which of the further outputs `unique` is asked for: any sum of these.
enum further_outputs : std::uint8_t {
  with_index = 1,
  with_inverse = 2,
  with_counts = 4,
  all_outputs = 7
};

std::optional<sw::any_view> view_in(const std::optional<placement>& where, address base) {
  if (!where) return {};
  return where->in(base);
}

void assign_all(const std::optional<sw::any_view>& to, const std::vector<index_t>& integers) {
  if (!to) return;
  const slices target{*to};
  for (index_t i = 0; i < std::ssize(integers); ++i) target.assign(i, integers[i]);
}

class distinct_keys : public with_scenes {
 protected:
  AssertionResult finds_unique(scene& views, const placement& keys, std::optional<int> axis,
                               index_t outputs, std::optional<placement> distinct = {}) {
    const slices source{views.before(keys), axis};
    const key_groups groups = group_keys(source, !axis || keys.extents.size() == 1);
    const index_t found = std::ssize(groups.firsts);
    extent_list shape = axis ? keys.extents : extent_list{0};
    const std::size_t along = axis ? (*axis + shape.size()) % shape.size() : 0;
    const index_t capacity = shape[along] =
        distinct ? distinct->extents[along] : any_capacity(found);
    if (!distinct) distinct = views.add("distinct", keys.format, shape);
    const placement count = views.add_count();
    const auto add = [&](further_outputs which, const char* name, const extent_list& extents) {
      return (outputs & which) != 0 ? std::optional{views.add_indices(name, extents)}
                                    : std::nullopt;
    };
    const auto firsts = add(with_index, "index", {capacity});
    const auto ranks =
        add(with_inverse, "inverse", axis ? extent_list{source.size()} : keys.extents);
    const auto sizes = add(with_counts, "counts", {capacity});

    const auto work = [&](address at) {
      sw::unique(q(), keys.in(at), distinct->in(at), count.in(at),
                 {axis, view_in(firsts, at), view_in(ranks, at), view_in(sizes, at)});
    };
    const auto model = [&](address at) {
      const slices original{views.before(keys), axis};
      const slices target{distinct->in(at), axis};
      for (index_t i = 0; i < found; ++i) target.assign(i, original, groups.firsts[i]);
      assign_all(count.in(at), {found});
      assign_all(view_in(firsts, at), groups.firsts);
      assign_all(view_in(ranks, at), groups.inverse);
      assign_all(view_in(sizes, at), groups.sizes);
    };
    return views.same_after(q(), work, model)
           << "unique finds " << found << " along axis " << testing::PrintToString(axis);
  }

  AssertionResult reduces_by_key(scene& views, const placement& keys, const arithmetic_case& types,
                                 const extent_list& trailing = {}, bool in_place = false) {
    const key_groups groups = group_keys(views.before(keys), true);
    const index_t found = std::ssize(groups.firsts);
    placement values =
        views.add_numbers("values", types.from, joined(keys.extents, trailing), types.operation);
    if (types.operation != op::product && !in_place) views.sometimes_broadcast(values);
    const index_t capacity = any_capacity(found);
    const placement distinct = in_place ? keys : views.add("distinct", keys.format, {capacity});
    const placement results =
        in_place ? values : views.add("results", types.to, joined({capacity}, trailing));
    views.compare_as_numbers(results);
    const placement count = views.add_count();

    const auto work = [&](address at) {
      sw::reduce_by_key(q(), keys.in(at), values.in(at), distinct.in(at), results.in(at),
                        count.in(at), types.operation);
    };
    const auto model = [&](address at) {
      const slices original{views.before(keys)};
      const slices target{distinct.in(at)};
      for (index_t i = 0; i < found; ++i) target.assign(i, original, groups.firsts[i]);
      combine_with_oracle({views.before(values), 0}, groups.inverse, {results.in(at), 0},
                          types.operation, found);
      assign_all(count.in(at), {found});
    };
    return views.same_after(q(), work, model) << "reduce_by_key finds " << found << ", operation "
                                              << static_cast<int>(types.operation);
  }

  pattern tied_pattern() {
    return maker.one_of(std::array{pattern::specials, pattern::specials, pattern::two_values,
                                   pattern::runs_of_fifty, pattern::half_equal, any_pattern()});
  }
};
SUITE_WITH_SCENES(distinct_keys);

TEST_P(distinct_keys, the_first_zero_and_the_first_nan_stand_for_the_others) {
  const auto keys = upload<float>({-NAN, 0.0F, 2, NAN, -0.0F, -1, 2});
  sw::array<float> distinct{q(), 4};
  sw::array<int> firsts{q(), 4};
  sw::array<int> ranks{q(), 7};
  sw::array<int> sizes{q(), 4};
  sw::array<int> count{q(), 1};
  for (const sw::unique_options& options :
       {sw::unique_options{}, {.index = firsts, .inverse = ranks, .counts = sizes}}) {
    sw::unique(q(), keys, distinct, count, options);
    const std::vector<float> found = download(distinct);
    EXPECT_THAT(found, ElementsAre(-1, 0, 2, testing::IsNan()));
    EXPECT_FALSE(std::signbit(found[1]));
    EXPECT_TRUE(std::signbit(found[3]));
    EXPECT_THAT(download(count), ElementsAre(4));
  }
  EXPECT_THAT(download(firsts), ElementsAre(5, 1, 2, 0));
  EXPECT_THAT(download(ranks), ElementsAre(3, 1, 2, 3, 1, 0, 2));
  EXPECT_THAT(download(sizes), ElementsAre(1, 2, 2, 2));
}

TEST_P(distinct_keys, rows_with_different_complex_nans_are_one_key) {
  using complex = std::complex<float>;
  const auto keys = upload<complex>({{1, NAN}, 5, {NAN, 0}, 3, {NAN, 0}, 5});
  sw::array<complex, 2> distinct{q(), {3, 2}};
  sw::array<int> ranks{q(), 3};
  sw::array<int> count{q(), 1};
  sw::unique(q(), keys.view().reshaped({3, 2}), distinct, count, {.axis = 0, .inverse = ranks});
  EXPECT_THAT(download(ranks), ElementsAre(1, 0, 1));
  EXPECT_THAT(download(count), ElementsAre(2));
}

TEST_P(distinct_keys, across_the_edges_of_tiles) {
  for (index_t turn = 0; const index_t size : tile_edges()) {
    for (const pattern kind : {pattern::uniform, pattern::runs_of_fifty, pattern::all_equal}) {
      scene views{maker, coin() ? arrangement::dense : arrangement::spaced};
      const placement keys = views.add_keys("keys", dtype::int32, {size}, kind);
      ASSERT_TRUE(finds_unique(views, keys, {}, ++turn % 8));
      ASSERT_TRUE(reduces_by_key(views, keys, {op::sum, dtype::float32, dtype::float32}));
    }
  }
}

TEST_P(distinct_keys, random_keys_of_every_type_with_any_outputs) {
  for (const dtype type : sw::all_dtypes) {
    for (index_t outputs = 0; outputs <= all_outputs && type != dtype::opaque; ++outputs) {
      scene views{maker, maker.any_layout()};
      placement keys = views.add_keys("keys", type, any_shape(static_cast<int>(below(4)), 20000),
                                      outputs % 4 == 0 ? pattern::specials : tied_pattern());
      views.sometimes_broadcast(keys);
      ASSERT_TRUE(finds_unique(views, keys, {}, outputs));
    }
  }
}

TEST_P(distinct_keys, random_slices_along_any_axis) {
  for (int repeat = 0; repeat < 120; ++repeat) {
    const auto rank = static_cast<int>(1 + below(3));
    const auto axis = static_cast<int>(below(rank));
    extent_list shape = any_shape(rank - 1, repeat % 8 == 0 ? 40 : 6);
    shape.insert(shape.begin() + axis, any_shape(1, 3000).front());
    scene views{maker, maker.any_layout()};
    placement keys = views.add_keys("keys", maker.any_type(), shape,
                                    coin() ? pattern::specials : pattern::two_values);
    views.sometimes_broadcast(keys);
    ASSERT_TRUE(finds_unique(views, keys, coin() ? axis : axis - rank, below(8)));
  }
}

TEST_P(distinct_keys, slices_of_no_elements_all_tie) {
  for (const extent_list& shape : {extent_list{5, 0}, {0, 5}, {0, 0}, {1, 0}}) {
    scene views{maker, arrangement::spaced};
    ASSERT_TRUE(finds_unique(views, views.add("keys", dtype::int32, shape), 0, all_outputs));
  }
}

TEST_P(distinct_keys, random_values_of_every_operation_and_type) {
  for (const arithmetic_case& types : arithmetic_cases()) {
    scene views{maker, maker.any_layout()};
    const extent_list trailing = any_shape(static_cast<int>(below(3)), 40);
    const extent_list shape = any_shape(1, 20000 / (product_of(trailing) + 1));
    placement keys = views.add_keys("keys", maker.any_type(), shape, tied_pattern());
    views.sometimes_broadcast(keys);
    ASSERT_TRUE(reduces_by_key(views, keys, types, trailing));
  }
}

TEST_P(distinct_keys, an_output_may_be_an_input) {
  for (const index_t size : {10, 20000}) {
    scene views{maker, arrangement::spaced};
    const placement keys = views.add_keys("keys", dtype::int32, {size}, pattern::half_equal);
    const placement rows = views.add_keys("rows", dtype::int32, {size, 3}, pattern::two_values);
    ASSERT_TRUE(finds_unique(views, keys, {}, all_outputs, keys));
    ASSERT_TRUE(finds_unique(views, rows, 0, all_outputs, rows));
    ASSERT_TRUE(reduces_by_key(views, keys, {op::sum, dtype::int32, dtype::int32}, {}, true));
    ASSERT_TRUE(reduces_by_key(views, keys, {op::sum, dtype::int32, dtype::int32}, {3}, true));
  }
}

TEST_P(distinct_keys, long_lanes_with_few_and_many_of_them) {
  const auto check = [&](index_t size, index_t different, spread how, dtype type) {
    scene views{maker, arrangement::dense};
    const placement keys = views.add_integers("keys", positions(size, different, how), type);
    scene other = views;
    EXPECT_TRUE(finds_unique(views, keys, {}, all_outputs));
    EXPECT_TRUE(reduces_by_key(other, keys, {op::sum, dtype::int32, dtype::int64}));
  };
  check((1 << 18) - 1, 1000, spread::uniform, dtype::int64);
  check((1 << 18) + 1, 1 << 20, spread::uniform, dtype::uint32);
  check(2100001, 1 << 22, spread::skewed, dtype::int64);
}

/// A GPU finds so large an inverse by a second sort.
TEST_P(distinct_keys, long_lanes_have_an_inverse_beyond_any_cache) {
  std::vector<std::uint8_t> host((1 << 22) + 3);
  for (std::uint8_t& key : host) key = below(256);
  const auto keys = upload(host);
  sw::array<std::uint8_t> distinct{q(), 256};
  sw::array<std::int64_t> inverse{q(), host.size()};
  sw::array<int> count{q(), 1};
  sw::unique(q(), keys, distinct, count, {.inverse = inverse});
  EXPECT_TRUE(std::ranges::equal(download(inverse), host));
}

}  // namespace
