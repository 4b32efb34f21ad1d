// Compiled as plain C++ in a build without CUDA.

#include "core/launch/for_each_index.hpp"
#include "support/on_device.hpp"

#include <atomic>
#include <cstdint>

namespace {

using testing::Each;

SUITE_ON_CPU_AND_CUDA(for_each_index);

STRIDEWISE_HOST_DEVICE void add(int& counter, int amount) {
#ifdef __CUDA_ARCH__
  atomicAdd(&counter, amount);
#else
  std::atomic_ref{counter}.fetch_add(amount);
#endif
}

template <int Rank>
struct count_visits {
  template <class... Indices>
  STRIDEWISE_HOST_DEVICE void operator()(Indices... indices) const {
    static_assert((std::same_as<Indices, index_t> && ...));
    add(counters(indices...), 1);
  }

  sw::view<int, Rank> counters;
};

/// The counters are a part of a larger block, so a call outside the extents shows too.
template <class... Extents>
void expect_one_visit_each(sw::queue& q, Extents... extents) {
  constexpr int rank = sizeof...(Extents);
  const auto inner = [&](sw::view<int, rank> block) {
    for (int axis = 0; axis < rank; ++axis) block = block.slice(axis, 0, block.extent(axis) - 1);
    return block;
  };
  std::vector<int> host((... * (extents + 1)));
  const sw::view on_host{host.data(), {(extents + 1)...}};
  sw::array<int, rank> block{q, {(extents + 1)...}};
  sw::copy(q, on_host, block);
  sw::for_each_index(q, {extents...}, count_visits<rank>{inner(block.view())});
  sw::copy(q, block, on_host);

  std::vector<int> expected(host.size());
  const int one = 1;
  sw::queue cpu{sw::device{"cpu"}};
  sw::copy(cpu, sw::view{&one, 1}.broadcast({extents...}),
           inner({expected.data(), {(extents + 1)...}}));
  EXPECT_TRUE(host == expected) << testing::PrintToString(std::vector{extents...});
}

TEST_P(for_each_index, visits_each_index_once_at_ranks_1_to_8) {
  for (const int size : {1, 255, 256, 257, 1023, 1024, 1025, 2047, 2048})
    expect_one_visit_each(q(), size);
  expect_one_visit_each(q(), 37, 129);
  expect_one_visit_each(q(), 64, 1, 33);
  expect_one_visit_each(q(), 5, 7, 11, 3);
  expect_one_visit_each(q(), 2, 3, 4, 5, 6);
  expect_one_visit_each(q(), 6, 5, 4, 3, 2, 1);
  expect_one_visit_each(q(), 3, 1, 4, 1, 5, 9, 2);
  expect_one_visit_each(q(), 2, 7, 1, 8, 2, 8, 1, 8);
}

TEST_P(for_each_index, takes_extents_above_65535_in_any_dimension) {
  expect_one_visit_each(q(), 70001, 2, 3, 1);
  expect_one_visit_each(q(), 2, 70001, 1, 3);
  expect_one_visit_each(q(), 1, 3, 70001, 2);
  expect_one_visit_each(q(), 3, 1, 2, 70001);
}

TEST_P(for_each_index, calls_nothing_for_an_empty_extent) {
  expect_one_visit_each(q(), 0);
  expect_one_visit_each(q(), 70001, 0);
  expect_one_visit_each(q(), 4, 0, 5);
}

TEST_P(for_each_index, takes_the_extents_of_a_view) {
  std::vector<int> host(6);
  const sw::view on_host{host.data(), std::array{2, 3}};
  sw::array<int, 2> counters{q(), on_host.extents(), sw::pitched};
  sw::copy(q(), on_host, counters);
  sw::for_each_index(q(), counters.extents(), count_visits<2>{counters.view()});
  sw::copy(q(), counters, on_host);
  EXPECT_THAT(host, Each(1));
  EXPECT_EQ((sw::array<int, 2>{q(), on_host.extents()}.byte_stride(0)), 12);
}

TEST_P(for_each_index, refuses_extents_that_are_negative_or_overflow) {
  const count_visits<2> never{};
  EXPECT_THAT(([&] { sw::for_each_index(q(), {0, -2}, never); }),
              refuses("extent -2 of axis 1 is negative"));
  EXPECT_THAT(([&] { sw::for_each_index(q(), {INT64_MAX, 2}, never); }),
              refuses("exceeds 63 bits"));
}

/// Counts the visits to every 2^20th position, and to the last.
void sample_visits(sw::queue& q, index_t rows, index_t columns, sw::view<int> counters) {
  sw::for_each_index(q, {rows, columns}, [=] STRIDEWISE_HOST_DEVICE(index_t i, index_t j) {
    const index_t position = i * columns + j;
    if (j < columns && ((position & 0xfffff) == 0 || position == rows * columns - 1)) {
      add(counters((position + 0xfffff) >> 20), 1);
    }
  });
}

TEST_P(for_each_index, takes_more_than_2_to_the_32_indices) {
  const index_t huge = (index_t{1} << 32) + 12345;
  const std::pair<index_t, index_t> shapes[] = {{1, huge}, {huge / 3, 3}, {70001, 70001}};
  for (const auto& [rows, columns] : shapes) {
    auto counters = upload(std::vector<int>(((rows * columns - 1 + 0xfffff) >> 20) + 1));
    sample_visits(q(), rows, columns, counters.view());
    EXPECT_THAT(download(counters), Each(1)) << rows << " x " << columns;
  }
}

struct thrower {
  STRIDEWISE_HOST_DEVICE void operator()(index_t i) const { numbers.slice(0, 0, i); }

  sw::view<int> numbers;
};

TEST(for_each_index_on_the_cpu, passes_on_an_exception) {
  sw::queue q{sw::device{"cpu"}};
  std::vector<int> numbers(99998);
  EXPECT_THAT(([&] { sw::for_each_index(q, {100000}, thrower{numbers}); }),
              refuses("[0, 99999) is not a range"));
}

SUITE_ON_OPENCL(for_each_index_without_cpp);

TEST_P(for_each_index_without_cpp, is_refused_and_names_the_alternative) {
  auto counters = upload<int>({0, 0});
  EXPECT_THAT(([&] { sw::for_each_index(q(), {2}, count_visits<1>{counters.view()}); }),
              refuses("opencl:0 cannot run C++; write the kernel in OpenCL C"));
  EXPECT_THAT(download(counters), Each(0));
}

TEST(box_cutter, covers_the_whole_in_order_within_any_limit) {
  const sw::detail::integer extents[] = {3, 5, 4};
  for (index_t most = 1; most <= 61; ++most) {
    const sw::detail::box_cutter boxes{sw::detail::whole_box(extents, 3), most};
    index_t next = 0;
    for (index_t number = 0; number < boxes.count(); ++number) {
      EXPECT_THAT(boxes[number].size(), testing::AllOf(testing::Gt(0), testing::Le(most)));
      sw::detail::visit_box<3>(boxes[number], [&](index_t i, index_t j, index_t k) {
        EXPECT_EQ(i * 20 + j * 4 + k, next++);
      });
    }
    EXPECT_EQ(next, 60);
  }
}

}  // namespace
