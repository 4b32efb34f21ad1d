#include "support/on_device.hpp"
#include "support/pointer_laws.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <iterator>
#include <numeric>
#include <sstream>

namespace {

using testing::ElementsAre;
using streaming_load = sw::load_ptr<int, sw::load_hint::streaming>;
using streaming_store = sw::store_ptr<int, sw::store_hint::streaming>;

struct point {
  int x, y;
  [[maybe_unused]] friend auto operator<=>(const point&, const point&) = default;
};

template <class From, class To>
constexpr bool gains_const_only =
    std::convertible_to<From, To> && !std::constructible_from<From, To>;

static_assert(gains_const_only<sw::strided_ptr<int>, sw::strided_ptr<const int>>);
static_assert(gains_const_only<sw::pitched_ptr<int>, sw::pitched_ptr<const int>>);
static_assert(gains_const_only<sw::strided_ptr<int, sw::pitched_ptr<int>>,
                               sw::strided_ptr<const int, sw::pitched_ptr<const int>>>);
static_assert(gains_const_only<sw::strided_ptr<int>, sw::strided_ptr<const int, streaming_load>>);
static_assert(!std::constructible_from<streaming_store, const int*>);
static_assert(!std::indirectly_writable<streaming_load, int>);
static_assert(!std::indirectly_writable<sw::load_ptr<point>, point>);
static_assert(!std::indirectly_writable<sw::strided_ptr<const int, streaming_store>, int>);
static_assert(std::random_access_iterator<sw::load_ptr<point>>);
static_assert(std::sortable<sw::pitched_ptr<point, sw::store_ptr<point>>>);
static_assert(sizeof(streaming_load) == sizeof(int*) && sizeof(streaming_store) == sizeof(int*));
static_assert(
    std::same_as<decltype(sw::with_hint<sw::load_hint::streaming>(sw::strided_ptr<int>{})),
                 sw::strided_ptr<const int, streaming_load>>);

struct labelled_point : point {
  int label;
};

static_assert(!std::constructible_from<sw::view<point>, labelled_point*, int>);
static_assert(!std::constructible_from<sw::strided_ptr<const point>, labelled_point*, int>);
static_assert(!std::constructible_from<sw::pitched_ptr<point>, labelled_point*, int, sw::bytes>);
static_assert(!std::constructible_from<sw::load_ptr<point>, const labelled_point*>);
static_assert(!std::constructible_from<sw::store_ptr<point>, labelled_point*>);
static_assert(std::constructible_from<sw::strided_ptr<point>, labelled_point*, sw::bytes>);

constexpr std::array<int, 64> numbers() {
  std::array<int, 64> result{};
  std::iota(result.begin(), result.end(), 0);
  return result;
}

static_assert(first_broken_law(numbers().data()) == 0, "the pointers work in constant expressions");

TEST(pointer, every_kind_obeys_the_laws_of_a_random_access_iterator) {
  EXPECT_EQ(first_broken_law(numbers().data()), 0);
  for_every_pointer(numbers().data(), []<class P>(P p, auto...) {
    static_assert(std::random_access_iterator<P> && std::is_trivially_copyable_v<P>);
    EXPECT_EQ(p <=> p + 1, std::strong_ordering::less);
    EXPECT_EQ(P{}, P{});
  });
}

TEST(pointer, every_writable_kind_sorts_with_the_standard_library) {
  auto data = numbers();
  for_every_pointer(data.data(), [&]<class P>(P first, auto... values) {
    if constexpr (std::sortable<P>) {
      std::vector<int> places{values...};
      std::vector<int> sorted = places;
      std::ranges::sort(sorted, std::greater{});
      auto expected = numbers();
      for (std::size_t i = 0; i < places.size(); ++i) expected[places[i]] = sorted[i];
      if (std::ranges::adjacent_find(sorted) != sorted.end()) return;

      std::ranges::sort(first, first + std::ssize(places), std::greater{});
      EXPECT_EQ(data, expected) << first;
      data = numbers();
    }
  });
}

TEST(pointer, compares_by_where_it_points_however_it_was_made) {
  std::array<int, 16> data{};
  const sw::strided_ptr stepped = sw::strided_ptr{data.data(), 2} + 3;
  const sw::strided_ptr<const int> direct{&data[6], sw::bytes{8}};
  EXPECT_EQ(stepped, direct);
  EXPECT_EQ(direct - (stepped - 2), 2);
  const sw::strided_ptr between{&data[1], 2};
  EXPECT_EQ(stepped - between, direct - between);
  EXPECT_EQ(
      streaming_load{&data[3]} - (sw::load_ptr<const int, sw::load_hint::streaming>{&data[1]}), 2);

  const sw::pitched_ptr rows{data.data(), 3, sw::bytes{16}};
  const sw::pitched_ptr<const int> third_row{&data[8], 3, sw::bytes{16}};
  EXPECT_EQ(rows + 6, third_row);
  EXPECT_EQ(third_row - (rows + 1), 5);
}

TEST(pointer, tells_apart_two_columns_and_starts_of_a_nest) {
  std::array<int, 32> data{};
  EXPECT_LT(sw::strided_ptr(&data[0], 4) + 1, sw::strided_ptr(&data[5], 4));
  EXPECT_GT(sw::strided_ptr(&data[8], -4) + 1, sw::strided_ptr(&data[5], -4));

  const sw::strided_ptr evens{data.data(), 2};
  const sw::pitched_ptr rows{evens, 2, sw::bytes{32}};
  EXPECT_EQ(rows + 3, sw::pitched_ptr(evens + 4, 2, sw::bytes{32}) + 1);
  EXPECT_EQ((rows + 2).get() - rows.get(), 4);
}

TEST(divisor, agrees_with_division_at_the_edges_of_32_bits) {
  const index_t top = index_t{1} << 32;
  for (const index_t value : std::initializer_list<index_t>{1, 2, 3, 641, 65536, top / 2,
                                                            top / 2 + 1, top - 1, top, top + 1}) {
    for (const index_t near : {index_t{0}, value, top / value * value, top, -value, 5 * top}) {
      for (index_t n = near - 2; n <= near + 2; ++n) {
        const auto [quotient, remainder] = sw::detail::divisor{value}.divide(n);
        EXPECT_EQ(quotient * value + remainder, n);
        EXPECT_TRUE(0 <= remainder && remainder < value) << n << " / " << value;
      }
    }
  }
}

TEST(pointer, takes_an_index_above_32_bits) {
  // Hidden from the compiler, which would otherwise see accesses far outside this byte.
  char byte = 0;
  char* volatile first = &byte;
  const index_t far = (index_t{1} << 32) + 5;
  const auto offset = [&](const char* p) { return p - first; };
  EXPECT_EQ(offset(&sw::strided_ptr{first, 3}[far]), 3 * far);
  EXPECT_EQ(offset(&sw::pitched_ptr{first, 3, sw::bytes{4}}[far]), far / 3 * 4 + far % 3);
  EXPECT_EQ(offset(&sw::pitched_ptr{first, far, sw::bytes{2 * far}}[-1]), -far - 1);
  EXPECT_EQ(offset((sw::load_ptr{first} + far).get()), far);
  EXPECT_EQ(offset((sw::store_ptr{first} + far).get()), far);
  EXPECT_EQ(offset((sw::byte_ptr{first} + far).as<char>()), far);
}

TEST(pointer, reaches_members_of_structs) {
  std::array<point, 4> points{{{1, 2}, {3, 4}, {5, 6}, {7, 8}}};
  const sw::strided_ptr odd{&points[1], 2};
  odd->y = 40;
  EXPECT_EQ(sw::with_hint<sw::load_hint::uncached>(odd)->y, 40);
  EXPECT_EQ(sw::with_hint<sw::load_hint::read_only>(odd)[1].x, 7);
  const auto writer = sw::with_hint<sw::store_hint::volatile_>(odd);
  writer[1] = {70, 80};
  EXPECT_EQ((writer + 1)->y, 80);
  EXPECT_EQ(std::reverse_iterator{odd + 2}->x, 70);
}

TEST(pointer, prints_where_it_points_and_how_it_walks) {
  char text[] = "not printed";
  const auto printed = [](const auto& value) { return (std::ostringstream{} << value).str(); };
  const std::string at = printed(static_cast<void*>(text));
  const sw::strided_ptr strided{text, 2};
  EXPECT_EQ(printed(strided), "strided_ptr{" + at + ", 2 bytes}");
  EXPECT_EQ(printed(sw::strided_ptr(strided, -3)),
            "strided_ptr{" + printed(strided) + ", -3 steps}");
  EXPECT_EQ(printed(sw::pitched_ptr{text, 2, sw::bytes{4}}),
            "pitched_ptr{" + at + ", column 0 of 2, 4 bytes}");
  EXPECT_EQ(printed(sw::with_hint<sw::load_hint::last_use>(strided)),
            "strided_ptr{load_ptr{" + at + ", last_use}, 2 bytes}");
  EXPECT_EQ(printed(sw::with_hint<sw::store_hint::volatile_>(sw::byte_ptr{text})),
            "store_ptr{" + at + ", volatile}");
  EXPECT_EQ(printed(sw::const_byte_ptr{text}), "const_byte_ptr{" + at + "}");
}

TEST(strided_ptr, steps_over_any_random_access_iterator) {
  std::deque<int> data{5, 0, 4, 0, 3, 0};
  const sw::strided_ptr first{data.begin(), 2};
  std::ranges::sort(first, first + 3);
  EXPECT_THAT(data, ElementsAre(3, 0, 4, 0, 5, 0));
  EXPECT_EQ((first + 1).get(), data.begin() + 2);
}

TEST(strided_ptr, never_moves_an_iterator_beyond_its_container) {
  const std::deque<int> data(3000, 1);
  const sw::strided_ptr last_column{data.begin() + 999, 1000};
  EXPECT_EQ(std::accumulate(last_column, last_column + 3, 0), 3);
}

TEST(strided_ptr, counts_bytes_over_a_contiguous_iterator) {
  std::vector data{1, 2, 3};
  EXPECT_EQ(sw::strided_ptr(data.begin(), sw::bytes{8})[1], 3);
  EXPECT_EQ(sw::strided_ptr(data.cbegin(), 2).byte_stride(), 8);
}

TEST(strided_ptr, multiplies_nested_strides) {
  int first = 0;
  EXPECT_EQ(sw::strided_ptr(sw::strided_ptr{&first, 3}, -2).byte_stride(), -24);
}

TEST(pitched_ptr, refuses_rows_that_do_not_fit_their_pitch) {
  float first = 0;
  EXPECT_THAT(([&] { sw::pitched_ptr{&first, 100, sw::bytes{128}}; }),
              refuses("a pitch of 128 bytes cannot hold a row of 100 elements of 4"));
  EXPECT_THAT(([&] { sw::pitched_ptr{&first, -1, sw::bytes{128}}; }), refuses("width is -1"));
  const sw::pitched_ptr no_columns{&first, 0, sw::bytes{128}};
  EXPECT_EQ((no_columns + 0) - no_columns, 0);
}

TEST(pitched_ptr, takes_a_pitch_that_is_no_multiple_of_the_element) {
  std::vector<std::array<float, 3>> memory(128);
  const sw::pitched_ptr rows{memory.data(), 4, sw::bytes{512}};
  EXPECT_EQ(sw::byte_ptr{&rows[2 * 4 + 1]} - memory.data(), 1036);
}

TEST(store_ptr, assigning_one_element_to_another_stores) {
  std::array data{1, 2, 3};
  const streaming_store p{data.data()};
  p[0] = p[1];
  p[1] = sw::store_ptr{data.data()}[2];
  EXPECT_THAT(data, ElementsAre(2, 3, 3));
}

static_assert(gains_const_only<sw::byte_ptr, sw::const_byte_ptr>);
static_assert(!std::constructible_from<sw::byte_ptr, const int*>);
static_assert(std::same_as<decltype(sw::const_byte_ptr{}.as<int>()), const int*>);

TEST(byte_ptr, moves_and_compares_by_bytes) {
  std::array<int, 4> data{};
  const sw::byte_ptr first{data.data()};
  sw::const_byte_ptr cursor = 3 + first;
  EXPECT_EQ((++cursor).as<int>(), &data[1]);
  EXPECT_EQ(cursor++ - first, 4);
  EXPECT_EQ(cursor-- - first, 5);
  EXPECT_EQ(--cursor, first + 5 - 2);
  EXPECT_TRUE(first < cursor && cursor > first && first <= first && cursor >= first &&
              cursor != first);
  EXPECT_EQ(first <=> cursor, std::strong_ordering::less);
  EXPECT_TRUE(first && !sw::byte_ptr{});
}

TEST(byte_ptr, loads_and_stores_at_any_alignment) {
  struct without_default {
    explicit without_default(double number) : value(number) {}
    double value;
  };
  alignas(8) std::array<char, 10> data{};
  const sw::byte_ptr odd = sw::byte_ptr{data.data()} + 1;
  odd.store(without_default{-1.0 / 3});
  EXPECT_EQ(odd.load<without_default>().value, -1.0 / 3);
  EXPECT_TRUE(data.front() == 0 && data.back() == 0);
  EXPECT_THAT([&] { odd.as<double>(); }, refuses("1 bytes past a multiple of 8"));
}

}  // namespace
