#include "support/image.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace {

using sw::dtype;
using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(take_along_axis);

constexpr std::array index_types{dtype::int8,  dtype::int16,  dtype::int32,  dtype::int64,
                                 dtype::uint8, dtype::uint16, dtype::uint32, dtype::uint64};

/// Writes indices that are in range, and returns the positions that they name.
std::vector<index_t> choose(const sw::any_view& indices, index_t extent, std::mt19937_64& random) {
  const bool is_signed = indices.dtype() <= dtype::int64;
  const index_t bits = std::min<index_t>(8 * indices.element_size() - (is_signed ? 1 : 0), 40);
  const index_t reach = std::min(extent, index_t{1} << bits);
  std::vector<index_t> positions;
  for (std::byte* element : elements_of(indices)) {
    auto index = static_cast<index_t>(random() % reach);
    if (is_signed && random() % 2 == 0) index = -1 - index;
    std::memcpy(element, &index, indices.element_size());
    positions.push_back(index < 0 ? index + extent : index);
  }
  return positions;
}

TEST_P(take_along_axis, any_layout_index_type_and_broadcast) {
  for (int seed = 0; seed < 400; ++seed) {
    std::mt19937_64 random(seed);
    constexpr std::array sizes{1, 2, 3, 4, 8, 12, 16, 100};
    const sw::element_format format{dtype::opaque, sizes[random() % sizes.size()]};
    const int rank = 1 + seed % 4;
    const int axis = static_cast<int>(random() % rank);
    const index_t most = (seed % 25 == 0 ? 3000000 : 150000) / (format.size() + 4);
    const auto shape = random_shape(random, rank, most);
    auto from_shape = shape;
    auto index_shape = shape;
    for (int other = 0; other < rank; ++other) {
      if (other != axis && random() % 3 == 0)
        (random() % 2 == 0 ? from_shape : index_shape)[other] = 1;
    }
    from_shape[axis] = 1 + static_cast<index_t>(random() % (2 * shape[axis]));

    image memory;
    const placement from = memory.add_shuffled(format, from_shape, random);
    const placement indices = memory.add_shuffled(index_types[random() % 8], index_shape, random);
    const placement to = memory.add_shuffled(format, shape, random);
    auto positions = choose(memory.on_host(indices), from_shape[axis], random);

    const auto work = [&](address base) {
      sw::take_along_axis(q(), from.in(base), indices.in(base), to.in(base),
                          {axis - seed % 2 * rank});
      q().wait();
    };
    const auto model = [&](address base) {
      const auto starts = elements_of(from.in(base).slice(axis, 0, 1).broadcast(shape));
      const auto chosen =
          elements_of(sw::any_view{positions.data(), dtype::int64, index_shape}.broadcast(shape));
      for (std::size_t i = 0; std::byte* element : elements_of(to.in(base))) {
        const index_t position = *reinterpret_cast<index_t*>(chosen[i]);
        std::memcpy(element, starts[i++] + position * from.strides[axis], format.size());
      }
    };
    ASSERT_TRUE(memory.same_after(q(), work, model)) << "seed " << seed;
  }
}

TEST_P(take_along_axis, may_write_over_its_source_or_its_indices) {
  std::vector<int> host(100000);
  std::iota(host.rbegin(), host.rend(), 0);
  auto data = upload(host);
  auto indices = upload(host);
  sw::take_along_axis(q(), data, indices, data);
  EXPECT_EQ(download(data), std::vector(host.rbegin(), host.rend()));
  sw::take_along_axis(q(), data, indices, indices.view().reversed(0));
  EXPECT_EQ(download(indices), std::vector(host.rbegin(), host.rend()));
}

TEST_P(take_along_axis, an_index_out_of_range_is_reported_and_writes_nothing_outside) {
  auto from = upload<int>({10, 20, 30});
  const auto check = [&]<class Index>(Index bad) {
    for (const index_t size : {1, 100000}) {
      std::vector<Index> host(size, 2);
      host[size / 2] = bad;
      auto indices = upload(host);
      auto guarded = upload(std::vector<int>(size + 2, 9));
      const auto to = guarded.view().slice(0, 1, size + 1);
      expect_fault(
          q(), [&] { sw::take_along_axis(q(), from, indices, to); },
          "indices holds " + std::to_string(bad) +
              ", which is out of range for an axis of extent 3");
      EXPECT_THAT(download(guarded.view().slice(0, 0, size + 2, size + 1)), ElementsAre(9, 9));
    }
  };
  for (const std::int64_t bad : {3L, -4L, 1L << 32, INT64_MAX, INT64_MIN}) check(bad);
  check(UINT64_MAX);
  check(UINT32_MAX);
  check(std::uint8_t{255});
  check(std::int8_t{-128});
}

TEST_P(take_along_axis, refuses_what_does_not_match) {
  auto data = upload<int>({0, 0, 0, 0, 0, 0});
  auto output = upload<int>({7, 7, 7, 7, 7, 7});
  const auto taking = [&](const std::vector<index_t>& from, const std::vector<index_t>& indices,
                          const std::vector<index_t>& to, int axis = -1,
                          dtype index_type = dtype::int32, dtype to_type = dtype::int32) {
    return [=, this, &data, &output] {
      sw::take_along_axis(q(), view_at(start_of(data), dtype::int32, from),
                          view_at(start_of(data), index_type, indices),
                          view_at(start_of(output), to_type, to), {axis});
    };
  };
  EXPECT_THAT(taking({2, 3}, {3}, {2, 3}), refuses("they need the same rank"));
  EXPECT_THAT(taking({2, 3}, {3, 2}, {3, 2}),
              refuses("indices has shape (3, 2) but from has (2, 3)"));
  EXPECT_THAT(taking({2, 3}, {1, 2}, {1, 2}), refuses("shape (1, 2)"));
  EXPECT_THAT(taking({2, 3}, {2, 2}, {2, 3}),
              refuses("to has shape (2, 3) but the result has (2, 2)"));
  EXPECT_THAT(taking({2, 3}, {2, 3}, {2, 3}, 2), refuses("axis 2 is out of range for rank 2"));
  EXPECT_THAT(taking({3}, {3}, {3}, 0, dtype::boolean), refuses("bool but must be an integer"));
  EXPECT_THAT(taking({3}, {3}, {3}, 0, dtype::int32, dtype::int16), refuses("to has type int16"));
  EXPECT_THAT(taking({2, 0}, {2, 1}, {2, 1}), refuses("axis 1 of from is empty"));
  EXPECT_NO_THROW(taking({2, 0}, {2, 0}, {2, 0})());
  EXPECT_NO_THROW(taking({0, 3}, {1, 2}, {0, 2})());
  EXPECT_THAT(download(output), testing::Each(7));
}

}  // namespace
