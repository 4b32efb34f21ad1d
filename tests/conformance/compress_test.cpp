// compress, flatnonzero and run_lengths.

#include "support/key_list.hpp"
#include "support/scene.hpp"

#include <algorithm>

namespace {

using sw::dtype;
using testing::AssertionResult;
using testing::ElementsAre;

std::vector<index_t> nonzero_positions(const sw::any_view& view) {
  const key_list keys{view};
  std::vector<index_t> found;
  for (index_t i = 0; i < keys.size(); ++i) {
    if (std::ranges::any_of(keys[i], [](long double part) { return part != 0; })) {
      found.push_back(i);
    }
  }
  return found;
}

class compaction : public with_scenes {
 protected:
  /// Flags of which so many in a thousand are set, or for -1, that change only now and then.
  std::vector<index_t> flags(index_t size, index_t per_thousand) {
    std::vector<index_t> made(size);
    for (index_t stretch = below(2); index_t& flag : made) {
      if (below(5000) == 0) stretch = 1 - stretch;
      flag = per_thousand < 0 ? stretch : index_t{below(1000) < per_thousand};
    }
    return made;
  }

  /// Runs of that mean length. Keys of one run may come again in a later one.
  std::vector<index_t> runs(index_t size, index_t mean_length) {
    std::vector<index_t> made(size);
    for (index_t current = 0; index_t& key : made) {
      if (below(mean_length) == 0) current = (current + 1 + below(3)) % 100;
      key = current;
    }
    return made;
  }

  AssertionResult compresses(scene& views, const placement& condition, const placement& from,
                             std::optional<int> axis, std::optional<placement> to = {}) {
    const std::vector<index_t> kept = nonzero_positions(views.before(condition));
    extent_list shape = axis ? from.extents : extent_list{0};
    shape[axis ? (*axis + shape.size()) % shape.size() : 0] = any_capacity(std::ssize(kept));
    if (!to) to = views.add("to", from.format, shape);
    const placement count = views.add_count();
    const auto work = [&](address at) {
      sw::compress(q(), condition.in(at), from.in(at), to->in(at), count.in(at), {axis});
    };
    const auto model = [&](address at) {
      const slices source{views.before(from), axis};
      const slices target{to->in(at), axis};
      for (index_t i = 0; i < std::ssize(kept); ++i) target.assign(i, source, kept[i]);
      slices{count.in(at)}.assign(0, std::ssize(kept));
    };
    return views.same_after(q(), work, model)
           << "compress keeps " << kept.size() << " along axis " << testing::PrintToString(axis);
  }

  AssertionResult finds_nonzeros(scene& views, const placement& from,
                                 std::optional<placement> indices = {}) {
    const std::vector<index_t> found = nonzero_positions(views.before(from));
    if (!indices) indices = views.add_indices("indices", {any_capacity(std::ssize(found))});
    const placement count = views.add_count();
    const auto work = [&](address at) {
      sw::flatnonzero(q(), from.in(at), indices->in(at), count.in(at));
    };
    const auto model = [&](address at) {
      const slices target{indices->in(at)};
      for (index_t i = 0; i < std::ssize(found); ++i) target.assign(i, found[i]);
      slices{count.in(at)}.assign(0, std::ssize(found));
    };
    return views.same_after(q(), work, model) << "flatnonzero finds " << found.size();
  }

  AssertionResult finds_runs(scene& views, const placement& keys,
                             std::optional<placement> values = {}) {
    const key_list list{views.before(keys), {.joins_nans = true}};
    std::vector<index_t> starts;
    for (index_t i = 0; i < list.size(); ++i) {
      if (i == 0 || !ties(list[i - 1], list[i])) starts.push_back(i);
    }
    const index_t found = std::ssize(starts);
    if (!values) values = views.add("values", keys.format, {any_capacity(found)});
    const placement offsets = views.add_indices("offsets", {values->extents[0] + 1});
    const placement count = views.add_count();
    const auto work = [&](address at) {
      sw::run_lengths(q(), keys.in(at), values->in(at), offsets.in(at), count.in(at));
    };
    const auto model = [&](address at) {
      const slices source{views.before(keys)};
      const slices firsts{values->in(at)};
      const slices bounds{offsets.in(at)};
      for (index_t i = 0; i < found; ++i) {
        firsts.assign(i, source, starts[i]);
        bounds.assign(i, starts[i]);
      }
      bounds.assign(found, list.size());
      slices{count.in(at)}.assign(0, found);
    };
    return views.same_after(q(), work, model) << "run_lengths finds " << found;
  }

  void check_lane(index_t size, index_t per_thousand, dtype flag_type, sw::element_format format,
                  arrangement layout) {
    scene views{maker, layout};
    const placement condition =
        views.add_integers("condition", flags(size, per_thousand), flag_type);
    scene alone = views;
    ASSERT_TRUE(compresses(views, condition, views.add("from", format, {size}), {}));
    ASSERT_TRUE(finds_nonzeros(alone, condition));
  }

  void check_runs(index_t size, index_t mean_length, dtype type, arrangement layout) {
    scene views{maker, layout};
    ASSERT_TRUE(finds_runs(views, views.add_integers("keys", runs(size, mean_length), type)));
  }
};
SUITE_WITH_SCENES(compaction);

TEST_P(compaction, a_count_beyond_the_capacity_is_still_the_true_one) {
  const auto numbers = upload<float>({0, 5, -0.0F, NAN, 7, 7});
  auto kept = upload<float>({9, 9});
  auto indices = upload<int>({9, 9, 9, 9, 9});
  sw::array<int> count{q(), 1};
  sw::compress(q(), numbers, numbers, kept, count);
  EXPECT_THAT(download(kept), ElementsAre(5, testing::IsNan()));
  EXPECT_THAT(download(count), ElementsAre(4));
  sw::flatnonzero(q(), numbers, indices, count);
  EXPECT_THAT(download(indices), ElementsAre(1, 3, 4, 5, 9));
  sw::run_lengths(q(), numbers, kept, indices.view().slice(0, 0, 3), count);
  EXPECT_THAT(download(kept), ElementsAre(0, 5));
  EXPECT_THAT(download(indices), ElementsAre(0, 1, 2, 5, 9));
  EXPECT_THAT(download(count), ElementsAre(5));
}

TEST_P(compaction, keeps_any_share_across_the_edges_of_tiles) {
  for (const index_t size : tile_edges()) {
    for (const index_t per_thousand : {0, 2, 500, 1000}) {
      ASSERT_NO_FATAL_FAILURE(check_lane(size, per_thousand, dtype::boolean, dtype::float32,
                                         coin() ? arrangement::dense : arrangement::spaced));
    }
  }
}

TEST_P(compaction, finds_runs_across_the_edges_of_tiles) {
  for (const index_t size : tile_edges()) {
    for (const index_t mean_length : {1, 3, 700, 1 << 30}) {
      ASSERT_NO_FATAL_FAILURE(check_runs(size, mean_length, dtype::int32,
                                         coin() ? arrangement::dense : arrangement::spaced));
    }
  }
}

TEST_P(compaction, random_lanes_of_every_pair_of_widths) {
  for (const dtype flag_type : {dtype::uint8, dtype::int16, dtype::float32, dtype::int64}) {
    for (const index_t width : {1, 2, 4, 8, 16, 12}) {
      for (const arrangement layout : {arrangement::dense, arrangement::spaced}) {
        ASSERT_NO_FATAL_FAILURE(check_lane(9000 + below(30000), coin() ? 990 : 300, flag_type,
                                           {dtype::opaque, width}, layout));
        ASSERT_NO_FATAL_FAILURE(check_runs(9000 + below(30000), 1 + width / 2, flag_type, layout));
      }
    }
  }
}

TEST_P(compaction, long_lanes) {
  for (const index_t size : long_sizes) {
    ASSERT_NO_FATAL_FAILURE(
        check_lane(size, 500, dtype::boolean, dtype::int32, arrangement::dense));
    ASSERT_NO_FATAL_FAILURE(check_lane(size, -1, dtype::int16, dtype::int64, arrangement::spaced));
    ASSERT_NO_FATAL_FAILURE(check_runs(size, 2, dtype::int64, arrangement::dense));
    ASSERT_NO_FATAL_FAILURE(check_runs(size, 20000, dtype::uint8, arrangement::spaced));
  }
}

TEST_P(compaction, random_keys_of_every_type_with_zeros_and_nans) {
  for (const dtype type : sw::all_dtypes) {
    if (type == dtype::opaque) continue;
    for (const pattern kind : {pattern::specials, pattern::specials, pattern::sparse_bits,
                               pattern::two_values, any_pattern()}) {
      scene views{maker, maker.any_layout()};
      placement keys = views.add_keys("keys", type, any_shape(1 + coin(), 20000), kind);
      views.sometimes_broadcast(keys);
      ASSERT_TRUE(finds_nonzeros(views, keys));
      ASSERT_TRUE(finds_runs(views, keys));
      ASSERT_TRUE(compresses(views, keys, views.add("from", any_format(), keys.extents), {}));
    }
  }
}

TEST_P(compaction, random_shapes_and_axes) {
  for (int repeat = 0; repeat < 200; ++repeat) {
    const auto rank = static_cast<int>(below(4));
    scene views{maker, maker.any_layout()};
    placement from = views.add("from", any_format(), any_shape(rank, 10000));
    views.sometimes_broadcast(from);
    std::optional<int> axis;
    if (rank > 0 && below(4) > 0) axis = static_cast<int>(below(2 * rank) - rank);
    const index_t most = axis ? views.before(from).extent(*axis) : product_of(from.extents);
    placement condition = views.add_integers(
        "condition", flags(coin() ? most : below(most + 1), below(1000)), dtype::boolean);
    views.sometimes_broadcast(condition);
    ASSERT_TRUE(compresses(views, condition, from, axis));
  }
}

TEST_P(compaction, takes_a_single_element_or_none) {
  for (const extent_list& shape : {extent_list{}, {1, 1}, {0}, {3, 0}}) {
    for (const index_t value : {0, 1, 0, 1}) {
      scene views{maker, arrangement::spaced};
      const placement keys = views.add_integers("keys", {value}, dtype::int32, shape);
      ASSERT_TRUE(compresses(views, keys, keys, {}));
      ASSERT_TRUE(finds_nonzeros(views, keys));
      ASSERT_TRUE(finds_runs(views, keys));
    }
  }
}

TEST_P(compaction, an_output_may_overlap_an_input) {
  for (const index_t size : {10, 70000}) {
    for (const index_t shift : {0, 4, -4, 1}) {
      scene views{maker, arrangement::dense};
      const placement keys = views.add_integers("keys", flags(size, 600), dtype::int32);
      const placement rows = views.add("rows", dtype::int32, {size, 3});
      const auto shifted = [&](placement where) {
        where.offset += shift;
        return where;
      };
      ASSERT_TRUE(compresses(views, keys, keys, {}, shifted(keys))) << ", shift " << shift;
      ASSERT_TRUE(compresses(views, keys, rows, 0, shifted(rows))) << ", shift " << shift;
      ASSERT_TRUE(finds_nonzeros(views, keys, shifted(keys))) << ", shift " << shift;
      ASSERT_TRUE(finds_runs(views, keys, shifted(keys))) << ", shift " << shift;
    }
  }
}

TEST_P(compaction, the_count_may_lie_in_an_input) {
  auto numbers = upload(std::vector<std::int64_t>(50000, 3));
  sw::array<std::int64_t> kept{q(), numbers.size()};
  sw::compress(q(), numbers, numbers, kept, numbers.view().at(0, 49999));
  EXPECT_THAT(download(kept), testing::Each(3));
  EXPECT_EQ(download(numbers).back(), 50000);
}

}  // namespace
