// Views in kernels, and beside CCCL's complex numbers and mdspan.

#include "support/on_device.hpp"

#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/mdspan>

#include <array>
#include <complex>
#include <numeric>

namespace {

using testing::ElementsAre;
namespace cs = cuda::std;

SUITE_ON_CUDA(view_in_a_kernel);

struct record {
  short tag;
  int number;
  int pair[2];
};

using strided_span = cs::mdspan<const int, cs::dextents<int, 2>, cs::layout_stride>;

/// `table` is 3 by 4, and holds 0 to 11.
__global__ void rearrange(sw::view<const int, 2> table, sw::view<const record> records,
                          sw::view<const cs::complex<float>> numbers, sw::view<int> results) {
  auto next = results.begin();
  int sum = 0;
  for (const int number : table.column(1).reversed(0)) sum = 100 * sum + number;
  *next++ = sum;
  *next++ = table.slice(1, 1, 4, 2).row(2)[1];
  *next++ = table.transposed().permuted({1, 0}).at(0, 1)(2);
  *next++ = table.row(1).broadcast({5, 4}).load(4, 3);
  *next++ = table.reshaped({2, -1, 2})(1, 1, 0);
  *next++ = table.as<int2>()(2, 0).y;
  *next++ = records.field(&record::number)[1];
  *next++ = records.field(&record::pair).components()(1, 0);
  *next++ = static_cast<int>(numbers.real()[1] * numbers.imag()[0]);
  const strided_span span = sw::to_mdspan<strided_span>(table.transposed());
  results.store(sw::view{span}(3, 1), next - results.begin());
}

TEST_P(view_in_a_kernel, has_every_operation) {
  std::vector<int> host(12);
  std::iota(host.begin(), host.end(), 0);
  const auto table = upload(host);
  const auto records = upload<record>({{0, 1, {2, 3}}, {0, 40, {50, 60}}});
  const auto numbers = upload<cs::complex<float>>({{1, 2}, {3, 4}});
  sw::array<int> results{q(), 10};
  sw::cuda::launch(q(), rearrange, {{1}}, table.view().reshaped({3, 4}), records, numbers, results);
  EXPECT_THAT(download(results), ElementsAre(90501, 11, 6, 7, 8, 9, 40, 50, 6, 7));
}

using host_spin = std::array<std::complex<double>, 3>;
using device_spin = cs::array<cs::complex<double>, 3>;
static_assert(alignof(host_spin) == 8 && alignof(device_spin) == 16);

__global__ void multiply(sw::view<device_spin> spins) {
  device_spin& spin = spins(sw::cuda::global_index());
  spin[2] = spin[0] * spin[1];
}

TEST_P(view_in_a_kernel, takes_complex_data_that_is_less_aligned_on_the_host) {
  struct alignas(16) {
    double before;
    host_spin spins[2];
  } host{0, {{{{1, 2}, {3, 4}, {}}}, {{{0, 1}, {0, 1}, {}}}}};
  EXPECT_THAT([&] { sw::view{host.spins}.as<device_spin>(); }, refuses("needs an alignment of 16"));

  sw::array<device_spin> spins{q(), 2};
  sw::copy(q(), host.spins, spins);
  sw::cuda::launch(q(), multiply, {{2}}, spins);
  sw::copy(q(), spins.view().components(), sw::view{host.spins}.components());
  EXPECT_EQ(host.spins[0][2], std::complex(-5.0, 10.0));
  EXPECT_EQ(host.spins[1][2], std::complex(-1.0, 0.0));
}

class mdspan : public testing::Test {
 protected:
  mdspan() { std::iota(data.begin(), data.end(), 0); }

  std::array<int, 12> data{};
  sw::view<int, 2> table{data.data(), {3, 4}};
};

TEST_F(mdspan, becomes_a_view) {
  using fixed = cs::mdspan<int, cs::extents<int, 3, 4>, cs::layout_left>;
  static_assert(std::convertible_to<fixed, sw::view<const int, 2>>);
  static_assert(!std::constructible_from<sw::view<int, 2>, strided_span>);
  static_assert(!std::constructible_from<sw::view<int, 3>, fixed>);
  EXPECT_THAT(sw::view{fixed{data.data()}}.row(1), ElementsAre(1, 4, 7, 10));
  EXPECT_THAT((sw::view{cs::mdspan{data.data(), 2, 6}}.column(1)), ElementsAre(1, 7));
  EXPECT_EQ((sw::view{cs::mdspan<int, cs::extents<int>>{&data[5]}}()), 5);
}

TEST_F(mdspan, is_made_from_a_view) {
  using rows = cs::mdspan<int, cs::extents<std::size_t, cs::dynamic_extent, 4>>;
  using columns = cs::mdspan<int, cs::dextents<int, 2>, cs::layout_left>;
  EXPECT_EQ(sw::to_mdspan<rows>(table)(2, 1), 9);
  EXPECT_EQ(sw::to_mdspan<columns>(table.transposed())(1, 2), 9);
  EXPECT_EQ(sw::to_mdspan<strided_span>(table.slice(1, 1, 4, 2))(2, 1), 11);
  EXPECT_EQ(sw::to_mdspan<strided_span>(table.row(1).broadcast({1, 4}))(0, 2), 6);
  EXPECT_EQ(sw::to_mdspan<strided_span>(table.slice(0, 0, 0)).size(), 0);

  EXPECT_THAT([&] { sw::to_mdspan<rows>(table.transposed()); },
              refuses("extent 3 but the mdspan's is 4"));
  EXPECT_THAT([&] { sw::to_mdspan<columns>(table); }, refuses("use layout_stride"));
  EXPECT_THAT([&] { sw::to_mdspan<strided_span>(table.reversed(0)); }, refuses("byte stride -16"));
  const sw::view<int, 2> packed{data.data(), {2, 2}, sw::byte_strides{10, 4}};
  EXPECT_THAT([&] { sw::to_mdspan<strided_span>(packed); }, refuses("a positive multiple of 4"));
  const sw::view<int, 2> windows{data.data(), {4, 3}, sw::byte_strides{4, 4}};
  EXPECT_THAT([&] { sw::to_mdspan<strided_span>(windows); }, refuses("one of axes 0 and 1"));
  const sw::view<int, 2> huge{data.data(), {1 << 16, 1 << 16}};
  EXPECT_THAT([&] { sw::to_mdspan<strided_span>(huge); },
              refuses("does not fit the mdspan's index type"));
}

}  // namespace
