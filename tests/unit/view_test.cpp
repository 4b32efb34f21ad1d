#include "support/image.hpp"

#include <array>
#include <complex>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <utility>

namespace {

using testing::ElementsAre;

static_assert(std::is_trivially_copyable_v<sw::view<int, 3>>);
static_assert(std::ranges::random_access_range<sw::view<int>>);
static_assert(std::ranges::borrowed_range<sw::view<int>>);
static_assert(!std::convertible_to<sw::view<const int>, sw::view<int>>);
static_assert(!std::convertible_to<sw::view<const int>, sw::any_view>);
static_assert(!std::convertible_to<sw::any_const_view, sw::any_view>);
static_assert(!std::constructible_from<sw::view<const int>, std::vector<int>>, "it would dangle");
static_assert(!std::constructible_from<sw::any_const_view, std::vector<int>>, "it would dangle");
static_assert(!std::constructible_from<sw::any_view, sw::array<int>>, "it would dangle");
static_assert(!std::copyable<sw::array<int>>);

/// As much of `thrust::device_vector` as a view needs.
struct device_vector {
  template <class T>
  struct pointer {
    T* get() const { return raw; }
    T* raw;
  };

  pointer<int> data() { return {numbers.data()}; }
  pointer<const int> data() const { return {numbers.data()}; }
  std::size_t size() const { return numbers.size(); }

  std::vector<int> numbers;
};

static_assert(std::convertible_to<device_vector&, sw::any_view>);
static_assert(std::convertible_to<const device_vector&, sw::any_const_view>);
static_assert(!std::convertible_to<const device_vector&, sw::any_view>);
static_assert(!std::constructible_from<sw::any_const_view, device_vector>, "it would dangle");
static_assert(!std::constructible_from<sw::view<const int>, device_vector>, "it would dangle");

TEST(view_of_a_device_vector, has_the_elements_behind_its_pointer) {
  const device_vector keys{{3, 1, 2}};
  device_vector sorted{{0, 0, 0}};
  sw::queue q{sw::device{"cpu"}};
  sw::sort_copy(q, keys, sorted);
  EXPECT_THAT(sorted.numbers, ElementsAre(1, 2, 3));
  EXPECT_EQ(sw::view{keys}.reversed(0)[0], 2);
}

template <class T>
std::vector<int> values(sw::view<T> line) {
  return {line.begin(), line.end()};
}

class view : public testing::Test {
 protected:
  view() { std::iota(data.begin(), data.end(), 0); }

  alignas(8) std::array<int, 12> data{};
  sw::view<int, 2> table{data.data(), {std::size_t{3}, short{4}}};
};

TEST_F(view, is_row_major_by_default) {
  EXPECT_EQ(table.size(), 12);
  EXPECT_EQ(table.extent(-1), 4);
  EXPECT_EQ(table.byte_stride(0), 16);
  EXPECT_EQ(table(2, 1), 9);
}

TEST_F(view, rearranges_without_copying) {
  EXPECT_THAT(values(table.row(1)), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(values(table.column(3)), ElementsAre(3, 7, 11));
  EXPECT_THAT(values(table.slice(-1, 1, 4, 2).row(2)), ElementsAre(9, 11));
  EXPECT_THAT(values(table.reversed(0).column(0)), ElementsAre(8, 4, 0));
  EXPECT_THAT(values(table.transposed().row(1)), ElementsAre(1, 5, 9));
  EXPECT_THAT(values(table.permuted({-1, 0}).row(1)), ElementsAre(1, 5, 9));
  EXPECT_THAT(values(table.row(1).broadcast({2, 4}).column(2)), ElementsAre(6, 6));
  EXPECT_EQ(table.row(2).at(0, 3)(), 11);
  EXPECT_TRUE(table.slice(0, 3, 3).empty());
}

TEST_F(view, refuses_what_lies_outside_it) {
  EXPECT_THAT([&] { table.row(3); }, refuses("index 3 is outside axis 0 of extent 3"));
  EXPECT_THAT([&] { table.extent(2); }, refuses("extent: axis 2 is out of range"));
  EXPECT_THAT([&] { table.byte_stride(-3); }, refuses("byte_stride: axis -3 is out of range"));
  EXPECT_THAT([&] { table.reversed(2); }, refuses("axis 2 is out of range for rank 2"));
  EXPECT_THAT([&] { table.slice(1, 2, 5); }, refuses("[2, 5) is not a range"));
  EXPECT_THAT([&] { table.slice(1, 0, 4, 0); }, refuses("step is 0"));
  EXPECT_THAT(([&] { table.permuted({1, -1}); }), refuses("axis 1 is named twice"));
  EXPECT_THAT(([&] { table.broadcast({3, 5}); }), refuses("neither 1 nor 5"));
  EXPECT_THAT([&] { sw::view(data.data(), -1); }, refuses("negative"));
  EXPECT_THAT(([&] { sw::view{data.data(), {INT64_MAX / 8, 4}}; }), refuses("exceeds 63 bits"));
}

TEST_F(view, takes_a_pitch_that_is_no_multiple_of_the_element) {
  using triple = std::array<float, 3>;
  std::vector<triple> memory(128);
  const sw::view pitched{memory.data(), {3, 4}, sw::byte_strides{512, sizeof(triple)}};
  EXPECT_EQ(reinterpret_cast<char*>(&pitched(2, 1)) - reinterpret_cast<char*>(memory.data()), 1036);
}

TEST_F(view, loads_and_stores_at_any_alignment) {
  const sw::view packed{data.data(), {3}, sw::byte_strides{5}};
  packed.store(-7, 1);
  packed.store(8, 2);
  EXPECT_EQ(packed.load(1), -7);
  EXPECT_EQ(packed.load(2), 8);
}

TEST_F(view, selects_a_field) {
  struct record {
    char tag;
    int number;
  };
  const std::vector<record> records{{'a', 5}, {'b', 6}};
  const sw::view numbers = sw::view{records}.field(&record::number);
  static_assert(std::same_as<decltype(numbers), const sw::view<const int>>);
  EXPECT_THAT(values(numbers), ElementsAre(5, 6));
}

TEST_F(view, erases_its_type_and_rank) {
  const sw::any_const_view erased = sw::any_view{table}.permuted({1, 0}).slice(0, 1, 4).reversed(1);
  EXPECT_EQ(erased.dtype(), sw::dtype::int32);
  EXPECT_EQ(erased.rank(), 2);
  EXPECT_EQ(erased.extent(0), 3);
  EXPECT_THAT(erased.broadcast({5, 3, 3}).extents(), ElementsAre(5, 3, 3));
  EXPECT_EQ(erased.byte_stride(1), -16);
  EXPECT_EQ(erased.data(), &data[9]);
  EXPECT_EQ(erased.broadcast({5, 3, 3}).size(), 45);
  EXPECT_EQ(erased.field(2, sw::dtype::int16).data(), reinterpret_cast<char*>(&data[9]) + 2);
  EXPECT_THAT([&] { erased.field(3, sw::dtype::int16); }, refuses("outside an element"));
  EXPECT_THAT([&] { sw::any_view(data.data(), sw::dtype::int32, std::vector(33, 1)); },
              refuses("rank 33"));
  EXPECT_THAT(([&] { sw::any_view(data.data(), sw::dtype::int32, {2, 2}, {4}); }),
              refuses("1 strides"));
}

TEST_F(view, reshapes_where_no_copy_is_needed) {
  EXPECT_EQ(table.reshaped({2, 3, 2})(1, 1, 0), 8);
  EXPECT_THAT(values(table.slice(1, 0, 4, 2).reshaped({-1})), ElementsAre(0, 2, 4, 6, 8, 10));
  EXPECT_THAT(values(table.transposed().reshaped({2, 2, 3}).at(0, 1).row(0)),
              ElementsAre(2, 6, 10));
  EXPECT_EQ(table.slice(0, 0, 0).reshaped({5, 0}).extent(0), 5);
  EXPECT_THAT([&] { table.transposed().reshaped({12}); }, refuses("copy the view first"));
  EXPECT_THAT(([&] { table.reshaped({5, 2}); }), refuses("12 elements do not fill"));
  EXPECT_THAT(([&] { table.reshaped({5, -1}); }), refuses("12 elements do not fill"));
  EXPECT_THAT(([&] { table.reshaped({-1, -1}); }), refuses("only one may be"));
}

/// Whether some strides give `wanted` under `extents`: only those between its first neighbours can.
bool has_strides(const std::vector<std::byte*>& wanted, const std::vector<index_t>& extents) {
  std::vector<index_t> strides(extents.size());
  for (index_t axis = std::ssize(extents) - 1, step = 1; axis >= 0; step *= extents[axis--]) {
    if (extents[axis] > 1) strides[axis] = wanted[step] - wanted[0];
  }
  return elements_of({wanted[0], sw::dtype::uint8, extents, strides}) == wanted;
}

TEST_F(view, reshapes_exactly_when_strides_exist) {
  std::vector<std::byte> memory(4096);
  std::mt19937_64 random{1};
  int reshaped = 0;
  for (int repeat = 0; repeat < 20000; ++repeat) {
    std::vector<index_t> from(1 + random() % 3, 1);
    std::vector<index_t> to(1 + random() % 4, 1);
    for (const int factor : {2, 2, 3, 2}) {
      from[random() % from.size()] *= factor;
      to[random() % to.size()] *= factor;
    }
    std::vector<index_t> strides(from.size());
    for (index_t axis = std::ssize(from) - 1, next = 1; axis >= 0; --axis) {
      strides[axis] = random() % 3 == 0 ? static_cast<index_t>(random() % 9) - 4 : next;
      next = strides[axis] * from[axis];
    }
    const sw::any_view source{&memory[2048], sw::dtype::uint8, from, strides};
    if (has_strides(elements_of(source), to)) {
      ASSERT_EQ(elements_of(source.reshaped(to)), elements_of(source)) << repeat;
      ++reshaped;
    } else {
      ASSERT_THROW(source.reshaped(to), sw::argument_error) << repeat;
    }
  }
  EXPECT_THAT(reshaped, testing::AllOf(testing::Gt(5000), testing::Lt(19000)));
}

TEST_F(view, selects_inherited_and_array_fields) {
  struct base {
    int pair[2];
  };
  struct tag {
    double weight;
  };
  struct record : tag, base {};
  const std::vector<record> records{{{0.5}, {{1, 2}}}, {{0.5}, {{3, 4}}}};
  EXPECT_THAT(values(sw::view{records}.field(&record::pair).components().column(1)),
              ElementsAre(2, 4));
}

TEST_F(view, selects_the_parts_of_complex_numbers) {
  std::vector<std::array<std::complex<double>, 2>> spins{{{{1, 2}, {3, 4}}}, {{{5, 6}, {7, 8}}}};
  const sw::view<std::complex<double>, 2> numbers = sw::view{spins}.components();
  numbers.imag()(1, 0) = -6;
  EXPECT_EQ(spins[1][0], std::complex(5.0, -6.0));
  EXPECT_THAT(numbers.real().column(1), ElementsAre(3, 7));

  const sw::any_const_view erased = numbers;
  EXPECT_EQ(erased.real().dtype(), sw::dtype::float64);
  EXPECT_THAT(erased.imag().row(0).as<double>(), ElementsAre(2, 4));
  EXPECT_THAT([&] { erased.real().imag(); }, refuses("the type is float64 but must be complex"));
  EXPECT_THAT([&] { erased.column(0).row(0); }, refuses("the rank is 1 but must be 2"));
  EXPECT_THAT(erased.real().row(0).typed<double>(), ElementsAre(1, 3));
  EXPECT_THAT([&] { erased.real().row(0).typed<long>(); },
              refuses("are float64 of 8 bytes, not int64"));
  EXPECT_THAT([&] { erased.as<double>(); }, refuses("the rank is 2 but must be 1"));
}

TEST_F(view, is_seen_as_another_type_that_fits) {
  struct alignas(8) pair {
    int first, second;
  };
  static_assert(std::same_as<decltype(sw::view<const int>{}.as<float>()), sw::view<const float>>);
  EXPECT_EQ(table.column(1).as<unsigned>()[2], 9);
  EXPECT_EQ(table.as<pair>().load(2, 1).second, 11);
  EXPECT_EQ(table.as<char>().extent(1), 16);
  EXPECT_THAT([&] { table.slice(1, 1, 3).as<pair>(); },
              refuses("needs an alignment of 8 bytes, but the view's address and strides give 4"));
  EXPECT_THAT([&] { table.slice(1, 0, 3).as<pair>(); },
              refuses("12 bytes, which is no multiple of 8"));
  EXPECT_THAT([&] { table.column(0).as<short>(); }, refuses("must have no gaps"));
  EXPECT_THAT([&] { table.row(0).at(0, 0).as<short>(); }, refuses("cannot become one of 2"));
}

TEST_F(view, is_seen_as_a_format_that_is_known_at_run_time) {
  const sw::any_view erased = table;
  EXPECT_THAT(erased.column(1).as(sw::dtype::uint32).typed<unsigned>(), ElementsAre(1, 5, 9));
  const sw::any_view pairs = erased.as({sw::dtype::opaque, 8});
  EXPECT_EQ(pairs.format(), sw::element_format(sw::dtype::opaque, 8));
  EXPECT_EQ(pairs.extent(1), 2);
  EXPECT_EQ(pairs.row(2).at(0, 1).data(), &table(2, 2));
  EXPECT_EQ(erased.slice(1, 0, 0).as(sw::dtype::complex128).extent(1), 0);
  EXPECT_EQ(erased.row(0).at(0, 0).as(sw::dtype::float32).rank(), 0);
}

TEST_F(view, takes_a_run_time_format_at_any_alignment_but_only_if_it_fits) {
  const sw::any_const_view bytes = table.row(0).as<std::byte>();
  const auto unaligned = bytes.slice(0, 1, 9).as(sw::dtype::int32).typed<int>();
  EXPECT_EQ(unaligned.load(1), 2 << 24);
  EXPECT_THAT([&] { bytes.slice(0, 0, 7).as(sw::dtype::int32); }, refuses("no multiple of 4"));
  EXPECT_THAT([&] { bytes.reversed(0).as(sw::dtype::int32); }, refuses("must have no gaps"));
  EXPECT_THAT([&] { bytes.at(0, 0).as(sw::dtype::int32); }, refuses("cannot become one of 4"));
}

/// The least that an mdspan-like type has.
struct column_major {
  static constexpr std::size_t rank() { return 2; }
  int* data_handle() const { return first; }
  int extent(std::size_t axis) const { return axis == 0 ? 3 : 2; }
  int stride(std::size_t axis) const { return axis == 0 ? 1 : 3; }

  int* first;
};

TEST_F(view, is_made_from_any_mdspan_like_type) {
  const column_major span{data.data()};
  EXPECT_THAT(values(sw::view{span}.row(1)), ElementsAre(1, 4));
  sw::queue q{sw::device{"cpu"}};
  sw::sort(q, span, {.order = sw::order::descending});
  EXPECT_THAT(values(sw::view{data.data(), 6}), ElementsAre(3, 4, 5, 0, 1, 2));
}

constexpr sw::view<const int, 2> nowhere{nullptr, {6, 4}};
static_assert(nowhere.reshaped({2, 3, 4}).permuted({2, 0, 1}).at(0, 1).byte_stride(0) == 48);

TEST(array, moves_its_memory) {
  sw::queue q{sw::device{"cpu"}};
  sw::array<int, 2> first{q, {2, 3}};
  const int* memory = first.data();
  const sw::array<int, 2> second = std::move(first);
  EXPECT_EQ(second.data(), memory);
  EXPECT_EQ(second.extent(1), 3);
  EXPECT_EQ(second.view().memory(), sw::memory_kind::host);
}

TEST_F(view, takes_a_field_of_records_that_own_memory) {
  struct person {
    std::string name;
    int age;
  };
  const std::vector<person> people{{"a", 30}, {"b", 40}};
  EXPECT_THAT(sw::view{people}.field(&person::age), ElementsAre(30, 40));
}

}  // namespace
