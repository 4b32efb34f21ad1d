#include "support/image.hpp"

#include <algorithm>
#include <numeric>

namespace {

using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(copy);

TEST_P(copy, any_layout_within_and_between_host_and_device) {
  for (int seed = 0; seed < 400; ++seed) {
    std::mt19937_64 random(seed);
    constexpr std::array sizes{1, 2, 3, 4, 8, 12, 16, 32};
    const sw::element_format format{sw::dtype::opaque, sizes[random() % sizes.size()]};
    std::vector<index_t> shape(random() % 5);
    for (index_t& extent : shape) extent = static_cast<index_t>(random() % 7);
    if (seed % 40 == 0) shape = {300, 500};
    image memory;
    placement from = memory.add(format, shape, random_spacing(random, format.size()));
    const placement to = memory.add(format, shape, random_spacing(random, format.size()));
    if (!shape.empty() && random() % 5 == 0) from.strides[random() % shape.size()] = 0;
    const auto model = [&](address base) { copy_by_element(from.in(base), to.in(base)); };

    const auto within = [&](address base) { sw::copy(q(), from.in(base), to.in(base)); };
    ASSERT_TRUE(memory.same_after(q(), within, model)) << "seed " << seed;
    const auto upload = [&](address base) { sw::copy(q(), memory.on_host(from), to.in(base)); };
    ASSERT_TRUE(memory.same_after(q(), upload, model)) << "seed " << seed;

    // The host's own image is the target here, so its guards are checked on the CPU.
    sw::queue cpu{sw::device{"cpu"}};
    const auto download = [&](address host) {
      const auto fetch = [&](address base) { sw::copy(q(), from.in(base), to.in(host)); };
      EXPECT_TRUE(memory.same_after(q(), fetch, [](address) {}));
    };
    ASSERT_TRUE(memory.same_after(cpu, download, model)) << "seed " << seed;
    const auto on_host = [&](address host) { sw::copy(q(), from.in(host), to.in(host)); };
    ASSERT_TRUE(memory.same_after(cpu, on_host, model)) << "seed " << seed;
  }
}

testing::AssertionResult copies(sw::queue& q, const image& memory, const placement& from,
                                const placement& to) {
  return memory.same_after(
      q, [&](address base) { sw::copy(q, from.in(base), to.in(base)); },
      [&](address base) { copy_by_element(from.in(base), to.in(base)); });
}

TEST_P(copy, any_permutation_across_the_edges_of_tiles) {
  for (int seed = 0; seed < 500; ++seed) {
    std::mt19937_64 random(seed);
    constexpr std::array sizes{1, 2, 3, 4, 4, 6, 8, 12, 16, 48, 260};
    const sw::element_format format{sw::dtype::opaque, sizes[random() % sizes.size()]};
    const index_t most = (seed % 25 == 0 ? 3000000 : 200000) / (format.size() + 3);
    const auto shape = random_shape(random, 1 + seed % 5, most);
    image memory;
    placement from = memory.add_shuffled(format, shape, random);
    const placement to = memory.add_shuffled(format, shape, random);
    if (random() % 5 == 0) from.strides[random() % shape.size()] = 0;
    ASSERT_TRUE(copies(q(), memory, from, to)) << "seed " << seed;
  }
}

TEST_P(copy, permutes_many_short_axes) {
  for (int seed = 0; seed < 12; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<index_t> shape(seed % 2 == 0 ? 16 : 10, seed % 2 == 0 ? 2 : 3);
    shape.resize(sw::max_rank, 1);
    image memory;
    const placement from = memory.add_shuffled(sw::dtype::uint16, shape, random);
    const placement to = memory.add_shuffled(sw::dtype::uint16, shape, random);
    ASSERT_TRUE(copies(q(), memory, from, to)) << "seed " << seed;
  }
}

TEST_P(copy, turns_structs_into_arrays_of_their_fields_and_back) {
  struct point {
    int x, y, z;
  };
  auto points = upload<point>({{1, 2, 3}, {4, 5, 6}});
  const auto fields = points.view().as<int>().reshaped({2, 3});
  sw::array<int, 2> planes{q(), {3, 2}};
  sw::copy(q(), fields.transposed(), planes);
  EXPECT_THAT(download(planes.view().reshaped({6})), ElementsAre(1, 4, 2, 5, 3, 6));
  sw::copy(q(), planes.view().row(0), points.view().field(&point::z));
  EXPECT_THAT(download(fields.reshaped({6})), ElementsAre(1, 2, 1, 4, 5, 4));
}

TEST_P(copy, a_broadcast_crosses_to_the_device_once) {
  const auto allocator = std::make_shared<recording_allocator>(q().device());
  sw::queue recorded{q().device(), allocator};
  const std::vector<int> row{1, 2, 3};
  sw::array<int, 2> table{q(), {100000, 3}};
  sw::copy(recorded, sw::view{row}.broadcast({100000, 3}), table);
  recorded.wait();
  EXPECT_THAT(download(table.view().column(2)), testing::Each(3));
  EXPECT_THAT(allocator->requests, testing::Each(3 * sizeof(int)));
}

TEST_P(copy, any_overlap_gives_what_reading_first_would) {
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937_64 random(seed);
    const index_t side = random_shape(random, 1, 150).front();
    image memory;
    const placement to = memory.add_shuffled(sw::dtype::float32, {side, side}, random);
    placement from = to;
    if (random() % 2 == 0) std::swap(from.strides[0], from.strides[1]);
    if (random() % 4 == 0) from.strides[0] = 0;
    from.offset += static_cast<index_t>(random() % 17) - 8;
    ASSERT_TRUE(copies(q(), memory, from, to)) << "seed " << seed;
  }
}

TEST_P(copy, an_overlapping_source_is_read_first) {
  std::vector<int> host(300000);
  std::iota(host.begin(), host.end(), 0);
  auto data = upload(host);
  sw::copy(q(), data.view().slice(0, 0, 299999), data.view().slice(0, 1, 300000));
  sw::copy(q(), data.view().reversed(0), data);
  std::shift_right(host.begin(), host.end(), 1);
  std::ranges::reverse(host);
  EXPECT_EQ(download(data), host);
}

TEST_P(copy, transposes_a_square_in_place) {
  auto data = upload<int>({1, 2, 3, 4});
  const auto square = data.view().reshaped({2, 2});
  sw::copy(q(), square, square.transposed());
  EXPECT_THAT(download(data), ElementsAre(1, 3, 2, 4));
}

TEST_P(copy, refuses_what_does_not_match) {
  auto from = upload<int>({1, 2, 3});
  auto to = upload<int>({7, 8});
  EXPECT_THAT([&] { sw::copy(q(), from, to); },
              refuses("copy: to has shape (2,) but from has (3,)"));
  EXPECT_THAT(([&] { sw::copy(q(), view_at(start_of(from), sw::dtype::float32, {2}), to); }),
              refuses("to has type int32 but from has float32"));
  EXPECT_THAT([&] { sw::copy(q(), from, to.view().slice(0, 0, 1).broadcast({3})); },
              refuses("overlap"));
  EXPECT_THAT(download(to), ElementsAre(7, 8));
}

}  // namespace
