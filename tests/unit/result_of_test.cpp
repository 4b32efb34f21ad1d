#include "support/on_device.hpp"

namespace {

using sw::dtype;
using testing::ElementsAre;

TEST(result_of, describes_outputs_that_the_call_takes) {
  sw::queue q{sw::device{"cpu"}};
  const std::vector<std::uint8_t> numbers{200, 100, 3, 4, 5, 6};
  const auto table = sw::view{numbers.data(), {2, 3}};
  const sw::array_spec sums = sw::result_of::reduce(table, sw::op::sum, {.axis = 1});
  ASSERT_EQ(sums.dtype(), dtype::uint64);
  std::vector<std::uint64_t> room(2);
  sw::reduce(q, table, sw::any_view{room.data(), sums.format(), sums.extents()}, sw::op::sum,
             {.axis = 1});
  EXPECT_THAT(room, ElementsAre(303, 15));
}

TEST(result_of, gives_shapes_and_types) {
  const sw::array_spec x{dtype::float16, {4, 1, 9}};
  EXPECT_THAT(sw::result_of::sort(x).indices.extents(), ElementsAre(4, 1, 9));
  EXPECT_EQ(sw::result_of::sort(x).indices.dtype(), dtype::int64);
  EXPECT_THAT(sw::result_of::top_k(x, 2, {.axis = 0}).values.extents(), ElementsAre(2, 1, 9));
  EXPECT_THAT(sw::result_of::take_along_axis(x, {dtype::int8, {1, 5, 2}}).extents(),
              ElementsAre(4, 5, 2));
  EXPECT_EQ(sw::result_of::reduce(x, sw::op::max).rank(), 0);
  EXPECT_EQ(sw::result_of::reduce(x, sw::op::max).dtype(), dtype::float16);
  EXPECT_EQ(sw::result_of::scan(x, sw::op::product).dtype(), dtype::float32);
}

TEST(result_of, gives_the_shapes_and_types_of_selections) {
  using sw::result_of::quantile;
  const sw::array_spec x{dtype::uint16, {4, 5, 9}};
  EXPECT_THAT(sw::result_of::kth_value(x, 4, {.axis = 1}).values.extents(), ElementsAre(4, 9));
  EXPECT_EQ(sw::result_of::kth_value(x, 4).values.dtype(), dtype::uint16);
  EXPECT_EQ(sw::result_of::kth_value(x, 4).indices.dtype(), dtype::int64);
  EXPECT_EQ(quantile(x, 0.5).rank(), 0);
  EXPECT_THAT(quantile(x, {0.5}).extents(), ElementsAre(1));
  EXPECT_THAT(quantile(x, {0.1, 0.9}, {.axis = {-1, 0}}).extents(), ElementsAre(2, 5));
  EXPECT_THAT(quantile(x, {0.1, 0.9}, {.axis = {-1, 0}}, true).extents(), ElementsAre(2, 1, 5, 1));
  EXPECT_EQ(quantile(x, 0.5).dtype(), dtype::float64);
  EXPECT_EQ(quantile(x, 0.5, {.method = sw::quantile_method::lower}).dtype(), dtype::uint16);
  EXPECT_THAT(sw::result_of::median(x, {.axis = 0}).extents(), ElementsAre(5, 9));
  EXPECT_EQ(sw::result_of::median(x).dtype(), dtype::float64);
  EXPECT_EQ(sw::result_of::median({dtype::bfloat16, {3}}).dtype(), dtype::bfloat16);
  EXPECT_EQ(sw::result_of::median({dtype::time64, {3}}).dtype(), dtype::time64);
}

TEST(result_of, gives_the_shapes_and_types_of_what_follows_a_sort) {
  namespace result_of = sw::result_of;
  const sw::array_spec x{dtype::uint16, {4, 5, 9}};
  const sw::array_spec indices{dtype::int8, {2, 3}};
  EXPECT_THAT(result_of::take(x, indices, {.axis = 1}).extents(), ElementsAre(4, 2, 3, 9));
  EXPECT_THAT(result_of::take(x, indices).extents(), ElementsAre(2, 3));
  EXPECT_THAT(result_of::compress(x, 7, {.axis = -1}).extents(), ElementsAre(4, 5, 7));
  EXPECT_THAT(result_of::unique(x, 7).extents(), ElementsAre(7));
  EXPECT_THAT(result_of::searchsorted({dtype::int8, {6, 9}}, x, {.by_rows = true}).extents(),
              ElementsAre(4, 5));
  EXPECT_THAT(result_of::reduce(x, sw::op::sum, {.axis = {0, 2}}, true).extents(),
              ElementsAre(1, 5, 1));
  const sw::array_spec sums = result_of::reduce_by_key({dtype::int8, {4}}, x, 2, sw::op::sum);
  EXPECT_THAT(sums.extents(), ElementsAre(2, 5, 9));
  EXPECT_EQ(sums.dtype(), dtype::uint64);
}

TEST(result_of, refuses_what_has_no_result) {
  const sw::array_spec x{dtype::int32, {4, 9}};
  EXPECT_THAT([&] { sw::result_of::top_k(x, 10); }, refuses("k is 10 but must be from 0 to 9"));
  EXPECT_THAT([&] { sw::result_of::kth_value(x, 9); }, refuses("k is 9 but must be from 0 to 8"));
  EXPECT_THAT([&] { sw::result_of::quantile(x, 1.5); },
              refuses("q is 1.5 but must be from 0 to 1"));
  EXPECT_THAT([&] { sw::result_of::median(x, {.axis = 2}); }, refuses<sw::axis_error>("median"));
  EXPECT_THAT([&] { sw::result_of::reduce(x, sw::op::sum, {.axis = 2}); },
              refuses<sw::axis_error>("axis 2 is out of range"));
  EXPECT_THAT(([&] { sw::result_of::take_along_axis(x, {dtype::float32, {4, 9}}); }),
              refuses<sw::type_error>("must be an integer"));
}

}  // namespace
