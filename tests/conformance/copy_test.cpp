#include "support/image.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace {

using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(copy);

void copy_by_element(const sw::any_view& from, const sw::any_view& to) {
  std::vector<std::byte> read;
  for (const std::byte* element : elements_of(from)) {
    read.insert(read.end(), element, element + from.element_size());
  }
  for (const std::byte* next = read.data(); std::byte* element : elements_of(to)) {
    std::memcpy(element, next, to.element_size());
    next += to.element_size();
  }
}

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
    const auto model = [&](std::byte* base) { copy_by_element(from.in(base), to.in(base)); };

    const auto within = [&](std::byte* base) { sw::copy(q(), from.in(base), to.in(base)); };
    ASSERT_TRUE(memory.same_after(q(), within, model)) << "seed " << seed;
    const auto upload = [&](std::byte* base) { sw::copy(q(), memory.on_host(from), to.in(base)); };
    ASSERT_TRUE(memory.same_after(q(), upload, model)) << "seed " << seed;

    // The host's own image is the target here, so its guards are checked on the CPU.
    sw::queue cpu{sw::device{"cpu"}};
    const auto download = [&](std::byte* host) {
      const auto fetch = [&](std::byte* base) { sw::copy(q(), from.in(base), to.in(host)); };
      EXPECT_TRUE(memory.same_after(q(), fetch, [](std::byte*) {}));
    };
    ASSERT_TRUE(memory.same_after(cpu, download, model)) << "seed " << seed;
    const auto on_host = [&](std::byte* host) { sw::copy(q(), from.in(host), to.in(host)); };
    ASSERT_TRUE(memory.same_after(cpu, on_host, model)) << "seed " << seed;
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
  const sw::view square{data.data(), {2, 2}};
  sw::copy(q(), square, square.transposed());
  EXPECT_THAT(download(data), ElementsAre(1, 3, 2, 4));
}

TEST_P(copy, refuses_what_does_not_match) {
  auto from = upload<int>({1, 2, 3});
  auto to = upload<int>({7, 8});
  EXPECT_THAT([&] { sw::copy(q(), from, to); },
              refuses("copy: to has shape (2,) but from has (3,)"));
  EXPECT_THAT(([&] { sw::copy(q(), sw::any_view{from.data(), sw::dtype::float32, {2}}, to); }),
              refuses("to has type int32 but from has float32"));
  EXPECT_THAT([&] { sw::copy(q(), from, to.view().slice(0, 0, 1).broadcast({3})); },
              refuses("overlap"));
  EXPECT_THAT(download(to), ElementsAre(7, 8));
}

}  // namespace
