#include "support/image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstring>

namespace {

using testing::Each;
using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(fill);

template <std::size_t Size>
void check_layouts(sw::queue& q) {
  for (int seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed + 100 * Size);
    std::array<std::uint8_t, Size> value{};
    std::ranges::generate(value, std::ref(random));
    const index_t most = (seed == 1 ? 3000000 : 100000) / Size;
    image memory;
    const placement to = memory.add_shuffled({sw::dtype::opaque, Size},
                                             random_shape(random, seed % 4, most), random);
    const auto work = [&](address base) { sw::fill(q, to.in(base), value); };
    const auto model = [&](address base) {
      for (std::byte* element : elements_of(to.in(base))) std::memcpy(element, &value, Size);
    };
    ASSERT_TRUE(memory.same_after(q, work, model)) << Size << " bytes, seed " << seed;
  }
}

TEST_P(fill, any_layout_and_element_size) {
  check_layouts<1>(q());
  check_layouts<2>(q());
  check_layouts<3>(q());
  check_layouts<4>(q());
  check_layouts<8>(q());
  check_layouts<12>(q());
  check_layouts<16>(q());
  check_layouts<256>(q());
  check_layouts<257>(q());
  check_layouts<5000>(q());
}

TEST_P(fill, takes_a_struct_in_braces) {
  using pair = std::array<int, 2>;
  sw::array<pair> pairs{q(), 3};
  sw::fill(q(), pairs, {4, 5});
  EXPECT_THAT(download(pairs), Each(pair{4, 5}));
}

TEST_P(fill, converts_a_number_to_the_elements_type) {
  const auto filled = [&]<class T>(T initial, auto value) {
    auto data = upload<T>({initial});
    sw::fill(q(), data, value);
    return download(data).front();
  };
  EXPECT_EQ(filled(9.0F, 0), 0.0F);
  EXPECT_EQ(filled(9.0F, 0.1), 0.1F);
  EXPECT_EQ(filled(9.0F, -HUGE_VAL), -HUGE_VALF);
  EXPECT_TRUE(std::isnan(filled(9.0, NAN)));
  EXPECT_EQ(filled(9, 2.0), 2);
  EXPECT_EQ(filled(std::int8_t{9}, -128), -128);
  EXPECT_EQ(filled(std::uint64_t{9}, INT64_MAX), INT64_MAX);
  EXPECT_EQ(filled(std::byte{9}, 255), std::byte{255});
  EXPECT_EQ(filled(sw::float16{9}, -2).bits, 0xc000);
  EXPECT_EQ(filled(sw::bfloat16{9}, 1.5).bits, 0x3fc0);
  EXPECT_EQ(filled(sw::float16{9}, 1 + 0x1p-11 + 0x1p-30).bits, 0x3c01);
  EXPECT_EQ(filled(sw::float16{9}, 65519.999).bits, 0x7bff);
  EXPECT_EQ(filled(sw::bfloat16{9}, (1 << 30) + (1 << 22) + 1).bits, 0x4e81);
  EXPECT_EQ(filled(9.0, sw::float16{0x3c00}), 1.0);
  EXPECT_EQ(filled(std::complex{9.0F, 9.0F}, 2), std::complex(2.0F, 0.0F));
  EXPECT_EQ(filled(std::complex{9.0F, 9.0F}, std::complex{1.0, 2.0}), std::complex(1.0F, 2.0F));
}

TEST_P(fill, refuses_a_value_that_would_narrow) {
  auto data = upload<std::uint64_t>({7});
  const auto filling = [&](sw::element_format format, auto value) {
    return [&, format, value] { sw::fill(q(), view_at(start_of(data), format, {1}), value); };
  };
  using sw::dtype;
  EXPECT_THAT(filling(dtype::uint8, 256), refuses("fill: value is 256, which type uint8 cannot"));
  EXPECT_THAT(filling(dtype::uint64, -1), refuses("value is -1"));
  EXPECT_THAT(filling(dtype::int64, UINT64_MAX), refuses("value is 18446744073709551615"));
  EXPECT_THAT(filling(dtype::int32, 1.5), refuses("value is 1.5"));
  EXPECT_THAT(filling(dtype::int32, 3 + 0x1p-51), refuses("value is 3.0000000000000004,"));
  EXPECT_THAT(filling(dtype::int32, NAN), refuses("value is nan"));
  EXPECT_THAT(filling(dtype::boolean, 2), refuses("type bool cannot hold"));
  EXPECT_THAT(filling(dtype::float32, 1e300), refuses("value is 1e+300"));
  EXPECT_THAT(filling(dtype::float16, 65520), refuses("type float16 cannot hold"));
  EXPECT_THAT(filling(dtype::float64, std::complex{1.0, 2.0}), refuses("value is (1,2)"));
  EXPECT_THAT(filling({dtype::opaque, 8}, 1), refuses("int32 but to has opaque of 8 bytes"));
  EXPECT_THAT(([&] { sw::fill(q(), data.view().broadcast({2}), 1); }), refuses("overlap"));
  EXPECT_THAT(download(data), ElementsAre(7));
}

}  // namespace
