#include "support/scene.hpp"

namespace {

using sw::dtype;
using testing::AssertionResult;

class take : public with_scenes {
 protected:
  AssertionResult takes(sw::element_format format, const extent_list& shape,
                        std::optional<int> axis, const extent_list& index_shape,
                        arrangement layout) {
    const auto rank = static_cast<int>(shape.size());
    const int along = axis ? (*axis + rank) % rank : 0;
    const index_t extent = axis ? shape[along] : product_of(shape);
    const extent_list result_shape =
        axis ? joined({shape.begin(), shape.begin() + along}, index_shape,
                      {shape.begin() + along + 1, shape.end()})
             : index_shape;
    scene views{maker, layout};
    placement from = views.add("from", format, shape);
    placement indices = views.add_integers(
        "indices", as_indices(positions(product_of(index_shape), extent, spread::uniform), extent),
        {}, index_shape);
    views.sometimes_broadcast(from);
    views.sometimes_broadcast(indices);
    const placement to = views.add("to", format, result_shape);

    const auto work = [&](address at) {
      sw::take(q(), from.in(at), indices.in(at), to.in(at), {axis});
    };
    const auto model = [&](address at) {
      const slices source{from.in(at), axis};
      const slices target{to.in(at), along, along + static_cast<int>(index_shape.size())};
      for (index_t i = 0; const index_t index : read_integers(indices.in(at))) {
        target.assign(i++, source, index < 0 ? index + extent : index);
      }
    };
    return views.same_after(q(), work, model) << "axis " << testing::PrintToString(axis);
  }
};
SUITE_WITH_SCENES(take);

TEST_P(take, elements_across_the_edges_of_tiles) {
  for (const index_t count : tile_edges()) {
    ASSERT_TRUE(takes(dtype::float32, {1000}, {}, {count}, maker.any_layout()));
  }
}

TEST_P(take, whole_rows_of_any_width) {
  for (const index_t width : beside({2, 8, 32, 128, 512, 1024, 4096, 32768})) {
    const extent_list count{2 + 50000 / width};
    ASSERT_TRUE(takes(dtype::float32, {9, width}, 0, count, arrangement::dense));
    ASSERT_TRUE(takes(dtype::uint8, {9, width}, 0, count, arrangement::dense));
  }
}

TEST_P(take, random_shapes_and_axes) {
  for (int repeat = 0; repeat < 200; ++repeat) {
    const auto rank = static_cast<int>(below(4));
    const extent_list shape = any_shape(rank, 300);
    std::optional<int> axis;
    if (rank > 0 && below(4) > 0) axis = static_cast<int>(below(2 * rank) - rank);
    const index_t extent = axis ? shape[(*axis + rank) % rank] : product_of(shape);
    const extent_list index_shape =
        extent == 0 ? extent_list{2, 0} : any_shape(static_cast<int>(below(4)), 200);
    ASSERT_TRUE(takes(any_format(), shape, axis, index_shape, maker.any_layout()));
  }
}

TEST_P(take, long_lists_of_elements_and_rows) {
  ASSERT_TRUE(takes(dtype::int64, {1 << 20}, {}, {long_sizes.back()}, arrangement::dense));
  ASSERT_TRUE(takes(dtype::float32, {5000, 128}, 0, {20001}, arrangement::dense));
}

TEST_P(take, a_bad_index_is_reported) {
  for (const index_t width : {1, 3, 256}) {
    for (const index_t bad : {index_t{50}, index_t{-51}, index_t{1} << 40}) {
      std::vector<index_t> chosen = positions(3000, 50, spread::uniform);
      chosen[below(3000)] = bad;
      scene views{maker, arrangement::dense};
      const placement from = views.add("from", dtype::int32, {50, width});
      const placement indices = views.add_integers("indices", chosen);
      const auto work = [&](address at) {
        sw::array<int, 2> to{q(), {3000, width}};
        expect_fault(
            q(), [&] { sw::take(q(), from.in(at), indices.in(at), to, {0}); },
            "take: indices holds " + std::to_string(bad) +
                ", which is out of range for an axis of extent 50");
      };
      EXPECT_TRUE(views.same_after(q(), work, [](address) {}));
    }
  }
}

TEST_P(take, the_output_may_be_an_input) {
  auto numbers = upload<int>({2, 0, -1, 1});
  sw::take(q(), numbers, numbers, numbers);
  EXPECT_THAT(download(numbers), testing::ElementsAre(-1, 2, 1, 0));
}

}  // namespace
