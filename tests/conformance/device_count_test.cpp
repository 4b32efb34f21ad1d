#include "support/counted_copy.hpp"
#include "support/image.hpp"

#include <algorithm>
#include <array>

namespace {

SUITE_ON_EVERY_DEVICE(device_count);

TEST_P(device_count, limits_a_copy_in_any_layout_and_is_clamped_to_the_lane) {
  for (int seed = 0; seed < 200; ++seed) {
    std::mt19937_64 random(seed);
    constexpr std::array sizes{1, 2, 4, 8, 12, 16};
    const sw::element_format format{sw::dtype::opaque, sizes[random() % sizes.size()]};
    const auto shape = random_shape(random, 1 + seed % 4, 20000);
    const auto axis = static_cast<int>(random() % shape.size());
    const index_t length = shape[axis];
    const std::array<index_t, 8> counts{
        -1, 0, 1, length / 3, length / 2, length - 1, length, length + (index_t{1} << 32)};
    const index_t wanted = counts[random() % counts.size()];

    image memory;
    const placement from = memory.add_shuffled(format, shape, random);
    const placement to = memory.add_shuffled(format, shape, random);
    if (memory.on_host(to).empty()) continue;
    const auto parts = upload<std::int64_t>({wanted - 5, 5});
    sw::array<std::int64_t> count{q(), 1};
    const auto work = [&](address base) {
      copy_first(q(), from.in(base), to.in(base), axis, parts, count);
    };
    const auto model = [&](address base) {
      const index_t end = std::clamp<index_t>(wanted, 0, length);
      copy_by_element(from.in(base).slice(axis, 0, end), to.in(base).slice(axis, 0, end));
    };
    ASSERT_TRUE(memory.same_after(q(), work, model)) << "seed " << seed;
  }
}

}  // namespace
