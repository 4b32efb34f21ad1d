// The least work that launches every kernel, for compute-sanitizer to watch.

#include "cuda/fake_driver.hpp"
#include "cuda/overfull_buckets.hpp"
#include "cuda/runners.hpp"
#include "cuda/runtime.hpp"
#include "cuda/select/tuning.hpp"
#include "cuda/sort/tuning.hpp"
#include "support/selections.hpp"

#include <algorithm>
#include <complex>
#include <numeric>

namespace {

namespace tuning = sw::detail::cuda;

SUITE_ON_CUDA(cuda_kernels);

void sort_each_way(sw::queue& q, sw::dtype type) {
  trial_maker maker{static_cast<std::uint64_t>(type)};
  const auto check = [&](const trial& made) { EXPECT_TRUE(made.matches_oracle(q)); };
  const auto one = [&](sort_kind call, const std::vector<index_t>& shape, sw::bit_range bits = {}) {
    trial made = maker.make(shape, {call, type, pattern::uniform, -1, arrangement::dense});
    made.options.bits = bits;
    check(made);
  };
  const index_t processors = tuning::attribute(cudaDevAttrMultiProcessorCount, q.device().index());
  for (const sort_kind call : {sort_kind::sort, sort_kind::argsort}) {
    for (const index_t length : {300, 600, 15000, 20000}) one(call, {length});
    for (const index_t length : {600, 4000, 8000, 40000}) one(call, {2, length});
    trial made =
        maker.make_segments({3, 7, 100, 2000, 5000, 20000}, {call, type, pattern::uniform});
    made.options.bits = {};
    check(made);
    if (size_of(type) < 4) continue;
    // Tiles grow with the keys for each multiprocessor, and the sample with the longest lane of one
    // round.
    for (const index_t length :
         {processors * 6000, index_t{600000}, index_t{1000000}, index_t{1220000}})
      one(call, {length});
  }
  one(sort_kind::sort, {20000}, {1, 8});
  if (size_of(type) == 4) {
    one(sort_kind::sort, {processors * 18000});
    for (const index_t each : {6000, 12000}) one(sort_kind::sort, {processors * each}, {1, 8});
    one(sort_kind::argsort, {processors / 2 + 1, 9000});
  }
  // Only a GPU with room for them loads the radix sort's largest tiles.
  if (size_of(type) == 1 && q.device().limits().local_memory_bytes > 128 << 10)
    one(sort_kind::sort, {tuning::shortest_for_long_runs}, {1, 8});
  if (size_of(type) == 2) one(sort_kind::sort, {tuning::shortest_wide_counting});
}

void select_each_way(sw::queue& q, sw::dtype type) {
  trial_maker maker{static_cast<std::uint64_t>(type)};
  const auto select = [&](const std::vector<index_t>& shape, index_t k,
                          pattern keys = pattern::normal_reals) {
    const recipe wanted{sort_kind::top_k, type, keys, -1, arrangement::dense, {}, {}, k};
    EXPECT_TRUE(maker.make(shape, wanted).matches_oracle(q));
  };
  const index_t processors = tuning::attribute(cudaDevAttrMultiProcessorCount, q.device().index());
  for (const index_t length : {30, 60, 120, 250, 500, 1000})
    select({400, length}, 3, pattern::half_equal);
  select({20000}, 20);
  select({5, 300}, 1);
  select({processors + 1, 4100}, 100);
  select({2, 40000}, 100);
  for (const pattern keys : {pattern::normal_reals, pattern::ascending}) {
    const recipe kth{sort_kind::kth_value, type, keys, -1, arrangement::dense, {}, {}, 5000};
    EXPECT_TRUE(maker.make({tuning::longest_unshared_lane + 5}, kth).matches_oracle(q));
    EXPECT_TRUE(
        finds_quantiles(q, type, {1, tuning::most_sorted_for_many_places + 5}, {0.1, 0.6}, keys));
  }
  EXPECT_TRUE(finds_quantiles(q, type, {processors + 1, 4100}, {0.3}));
  EXPECT_TRUE(finds_quantiles(q, type, {2, 9000}, {0.3}));
  EXPECT_TRUE(finds_quantiles(q, type, {50, 30}, {0.3, 0.5}));
  EXPECT_TRUE(finds_quantiles(q, type, {50, 2}, {0.3, 0.5, 0.7}));
}

template <class T>
void move_and_add(sw::queue& q) {
  for (const index_t length : {3, 20000}) {
    constexpr index_t lanes = 50;
    sw::array<T, 2> turned{q, {length, lanes}};
    sw::array<T, 2> table{q, {lanes, length}};
    sw::array<T, 2> results{q, {lanes, 2}};
    sw::array<int, 2> last{q, {lanes, 1}};
    sw::fill(q, turned, 1);
    sw::fill(q, last, -1);
    sw::copy(q, turned.view().transposed(), table);
    sw::reduce(q, table, results.view().column(1), sw::op::product, {.axis = 1});
    sw::scan(q, table, table, sw::op::product);
    sw::reduce(q, table, results.view().column(0), sw::op::sum, {.axis = 1});
    sw::scan(q, table, table, sw::op::sum);
    sw::take_along_axis(q, table, last, results.view().slice(1, 1, 2));
    sw::array<std::int64_t> count{q, 1};
    sw::argmax(q, results, count);
    std::vector<T> host(2 * lanes);
    sw::copy(q, results, sw::view{host.data(), {lanes, 2}});
    EXPECT_THAT(host, testing::Each(T(length)));
  }
}

/// An odd width keeps the words as narrow as the elements.
template <class T>
void take_rows(sw::queue& q) {
  constexpr index_t width = 1001;
  std::vector<T> host(3 * width, T(1));
  std::fill_n(host.begin() + width, width, T(2));
  sw::array<T, 2> table{q, {3, width}};
  sw::array<T, 2> taken{q, {9, width}};
  sw::array<int> middle{q, 9};
  sw::copy(q, sw::view{host.data(), {3, width}}, table);
  sw::fill(q, middle, 1);
  sw::take(q, table, middle, taken, {.axis = 0});
  host.resize(9 * width);
  sw::copy(q, taken, sw::view{host.data(), {9, width}});
  EXPECT_THAT(host, testing::Each(T(2)));
}

template <class T>
std::vector<T> on_host(sw::queue& q, sw::view<T> source) {
  std::vector<T> host(source.size());
  sw::copy(q, source, host);
  return host;
}

/// Key i is i / 5 % 7, and every value is 1.
template <class T>
void group_and_add(sw::queue& q) {
  constexpr index_t length = 35 * 200;
  constexpr index_t runs = length / 5;
  std::vector<int> host(length);
  for (int i = 0; int& key : host) key = i++ / 5 % 7;
  sw::array<int> keys{q, length};
  sw::array<int> firsts{q, runs};
  sw::array<int> offsets{q, runs + 1};
  sw::array<std::int64_t> count{q, 1};
  sw::array<T> ones{q, length};
  sw::array<T> results{q, length};
  const sw::view<T> totals = results.view().slice(0, 0, runs);
  const sw::view<T> seven = results.view().slice(0, 0, 7);
  sw::copy(q, host, keys);
  sw::fill(q, ones, 1);
  sw::run_lengths(q, keys, firsts, offsets, count);
  for (const sw::op operation : {sw::op::sum, sw::op::product}) {
    const T whole = operation == sw::op::sum ? T(5) : T(1);
    sw::reduce(q, ones, totals, operation, {.segments = offsets});
    EXPECT_THAT(on_host(q, totals), testing::Each(whole));
    sw::scan(q, ones, results, operation, {.segments = offsets});
    EXPECT_THAT(on_host(q, results.view().slice(0, 4, length, 5)), testing::Each(whole));
  }
  sw::bincount(q, keys, ones, seven);
  EXPECT_THAT(on_host(q, seven), testing::Each(static_cast<T>(std::int16_t{length / 7})));
  sw::scatter(q, ones, keys, seven);
  EXPECT_THAT(on_host(q, seven), testing::Each(T(1)));
  sw::fill(q, results, 0);
  sw::compress(q, keys, ones, results, count);
  EXPECT_THAT(on_host(q, count.view()), testing::ElementsAre(length / 7 * 6));
  EXPECT_THAT(on_host(q, results.view().slice(0, 0, length / 7 * 6)), testing::Each(T(1)));
}

/// The table is 0, 1, 2 and so on, and is searched for one of its keys, few times and many.
template <class T>
void search_and_count(sw::queue& q) {
  std::vector<T> host(20000);
  std::iota(host.begin(), host.end(), 0);
  sw::array<T> table{q, host.size()};
  sw::array<std::int16_t> value{q, 1};
  sw::copy(q, host, table);
  sw::fill(q, value, 77);
  for (const index_t length : {100, 1 << 18}) {
    sw::array<int> positions{q, length};
    sw::array<T> counts{q, length};
    sw::searchsorted(q, table, value.view().broadcast({length}), positions);
    sw::bincount(q, positions, counts);
    EXPECT_THAT(on_host(q, counts.view().slice(0, 76, 79)), testing::ElementsAre(0, length, 0));
  }
}

/// Crowded bins, ties and buckets that are too long take other ways through the same kernels.
TEST_P(cuda_kernels, clustered_keys_are_right) {
  trial_maker maker{1};
  for (const sw::dtype type : {sw::dtype::float32, sw::dtype::int64}) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_with_indices}) {
      for (const pattern keys :
           {pattern::normal_reals, pattern::specials, pattern::thousand_values,
            pattern::sparse_bits, pattern::tight_clusters, pattern::descending}) {
        for (const std::vector<index_t>& shape :
             {std::vector<index_t>{8, 1000}, {300, 700}, {2, 8000}, {30000}}) {
          EXPECT_TRUE(
              maker.make(shape, {call, type, keys, -1, arrangement::dense}).matches_oracle(q()));
        }
      }
      EXPECT_TRUE(with_overfull_buckets(maker, {call, type}, 2555).matches_oracle(q()));
    }
  }
}

TEST_P(cuda_kernels, all_are_launched_and_right) {
  using enum sw::dtype;
  watch_kernels();
  // Kernels are loaded into the current context, and a queue leaves none current.
  ASSERT_EQ(cudaSetDevice(q().device().index()), cudaSuccess);
  const sw::detail::cuda::runners loaded_again{q().device().index()};
  sw::queue own{q().device()};
  for (const sw::dtype type : {uint8, uint16, uint32, uint64}) sort_each_way(own, type);
  for (const sw::dtype type : {float32, float64}) select_each_way(own, type);
  trial_maker maker{1};
  EXPECT_TRUE(
      maker.make({500}, {.call = sort_kind::argsort_by, .key_count = 3}).matches_oracle(own));
  EXPECT_TRUE(
      maker.make({3000000}, {.call = sort_kind::top_k, .type = uint8, .k = 5}).matches_oracle(own));
  move_and_add<std::uint8_t>(own);
  move_and_add<std::uint16_t>(own);
  move_and_add<float>(own);
  move_and_add<double>(own);
  move_and_add<std::complex<float>>(own);
  move_and_add<std::complex<double>>(own);
  take_rows<std::uint8_t>(own);
  take_rows<std::uint16_t>(own);
  take_rows<float>(own);
  take_rows<double>(own);
  take_rows<std::complex<double>>(own);
  group_and_add<std::uint8_t>(own);
  group_and_add<std::uint16_t>(own);
  group_and_add<float>(own);
  group_and_add<double>(own);
  group_and_add<std::complex<double>>(own);
  search_and_count<std::int32_t>(own);
  search_and_count<std::int64_t>(own);
  EXPECT_THAT(idle_kernels(), testing::IsEmpty());
}

}  // namespace
