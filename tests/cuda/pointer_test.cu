// Pointers in kernels, Thrust and CUB.

#include "support/on_device.hpp"
#include "support/pointer_laws.hpp"

#include <cuda_fp16.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <cub/device/device_reduce.cuh>

#include <algorithm>
#include <numeric>
#include <random>

namespace {

using testing::ElementsAre;

SUITE_ON_CUDA(pointer_on_a_gpu);

__global__ void check_laws(int* numbers, int* result) { *result = first_broken_law(numbers); }

TEST_P(pointer_on_a_gpu, obeys_the_laws_of_a_random_access_iterator) {
  std::vector<int> host(64);
  std::iota(host.begin(), host.end(), 0);
  auto numbers = upload(host);
  auto result = upload<int>({-1});
  sw::cuda::launch(q(), check_laws, {{1}}, numbers.data(), result.data());
  EXPECT_THAT(download(result), ElementsAre(0));
}

template <int Size, int Alignment>
struct alignas(Alignment) blob {
  unsigned char bytes[Size];
};

/// Copies element `i` of `from` to element `i` of `to` with the `i`th hints.
template <class T, int... Hints>
__device__ void copy_each(const T* from, T* to, std::integer_sequence<int, Hints...> /*hints*/) {
  ((sw::with_hint<sw::store_hint{Hints % 6}>(to)[Hints] =
        sw::with_hint<sw::load_hint{Hints}>(from)[Hints]),
   ...);
}

template <class T>
__global__ void copy_with_every_hint(sw::const_byte_ptr from, sw::byte_ptr to) {
  copy_each(from.as<T>(), to.as<T>(), std::make_integer_sequence<int, 8>{});
}

TEST_P(pointer_on_a_gpu, every_hint_moves_every_size_of_element) {
  std::vector<unsigned char> host(1024);
  std::ranges::generate(host, std::mt19937{1});
  const auto from = upload(host);
  const auto check = [&]<class T>(const T&) {
    std::vector<unsigned char> expected(host.size());
    auto to = upload(expected);
    // The least alignment that the type allows.
    sw::cuda::launch(q(), copy_with_every_hint<T>, {{1}}, from.data() + alignof(T),
                     to.data() + alignof(T));
    std::copy_n(&host[alignof(T)], 8 * sizeof(T), &expected[alignof(T)]);
    EXPECT_EQ(download(to), expected) << sizeof(T) << " bytes, aligned to " << alignof(T);
  };
  std::apply([&](const auto&... zeros) { (check(zeros), ...); },
             std::tuple<__half2, char, short, float, double, int4, blob<3, 1>, blob<6, 2>,
                        blob<12, 4>, blob<24, 8>, blob<64, 32>>{});
}

template <sw::load_hint Hint>
__global__ void read_own_writes(int* number, int rounds) {
  const sw::load_ptr<int, Hint> reader{number};
  const sw::store_ptr<int, sw::store_hint::streaming> writer{number};
  for (int i = 0; i < rounds; ++i) *number = 2 * *reader;
  for (int i = 0; i < rounds; ++i) *writer = *reader + *number;
}

TEST_P(pointer_on_a_gpu, a_hinted_load_sees_the_threads_own_stores) {
  for (auto* kernel :
       {read_own_writes<sw::load_hint::all_levels>, read_own_writes<sw::load_hint::global>,
        read_own_writes<sw::load_hint::streaming>, read_own_writes<sw::load_hint::last_use>}) {
    auto number = upload<int>({1});
    sw::cuda::launch(q(), kernel, {{1}}, number.data(), 5);
    EXPECT_THAT(download(number), ElementsAre(1024));
  }
}

/// The first group polls, for some seconds at most, for what the second writes a little later.
template <sw::load_hint Hint>
__global__ void poll(int* flag, int* seen) {
  if (blockIdx.x == 1) {
    __nanosleep(500000);
    *sw::with_hint<sw::store_hint::volatile_>(flag) = 7;
    return;
  }
  int value = 0;
  for (int i = 0; i < 10000000 && value == 0; ++i) value = *sw::with_hint<Hint>(flag);
  *seen = value;
}

TEST_P(pointer_on_a_gpu, volatile_and_uncached_loads_see_another_groups_store) {
  for (auto* kernel : {poll<sw::load_hint::volatile_>, poll<sw::load_hint::uncached>}) {
    auto words = upload<int>({0, 0});
    sw::cuda::launch(q(), kernel, {{2}, {1}}, words.data(), words.data() + 1);
    EXPECT_THAT(download(words), ElementsAre(7, 7));
  }
}

/// Runs Thrust and CUB on `make(pointer)`, and the standard library on the host.
template <class Make>
void check_libraries(sw::queue& q, Make make) {
  constexpr int size = 30000;
  std::vector<int> host(8 * size);
  std::ranges::generate(host, [random = std::mt19937{1}]() mutable { return random() % 50000; });
  sw::array<int> numbers{q, host.size()};
  sw::copy(q, host, numbers);
  const auto first = make(numbers.data());
  const auto model = make(host.data());
  cudaStream_t stream = sw::cuda::native(q);

  sw::array<int> sum{q, 1};
  sw::array<std::byte> scratch{q, 1 << 20};
  std::size_t bytes = scratch.size();
  ASSERT_EQ(cub::DeviceReduce::Sum(scratch.data(), bytes, first,
                                   sw::with_hint<sw::store_hint::global>(sum.data()), size, stream),
            cudaSuccess);
  int found_sum = 0;
  sw::copy(q, sum, sw::view{&found_sum, 1});
  EXPECT_EQ(found_sum, std::accumulate(model, model + size, 0)) << first;

  if constexpr (std::sortable<std::remove_const_t<decltype(first)>>) {
    thrust::sort(thrust::cuda::par.on(stream), first, first + size);
    std::ranges::sort(model, model + size);
    std::vector<int> found(host.size());
    sw::copy(q, numbers, found);
    EXPECT_TRUE(found == host) << first;
  }
}

TEST_P(pointer_on_a_gpu, strides_over_a_pointer_class) {
  auto numbers = upload<int>({1, 2, 3, 4});
  const sw::strided_ptr evens{thrust::device_ptr<int>{numbers.data()}, 2};
  std::fill(evens, evens + 2, 0);
  EXPECT_THAT(download(numbers), ElementsAre(0, 2, 0, 4));
}

TEST_P(pointer_on_a_gpu, works_in_thrust_and_cub) {
  const auto rows = [](int* p) { return sw::pitched_ptr{p, 100, sw::bytes{512}}; };
  check_libraries(q(), [](int* p) { return sw::strided_ptr{p + 200000, -3}; });
  check_libraries(q(), rows);
  check_libraries(q(), [](int* p) { return sw::with_hint<sw::load_hint::streaming>(p); });
  check_libraries(q(), [](int* p) { return sw::with_hint<sw::store_hint::streaming>(p); });
  check_libraries(q(), [&](int* p) {
    return sw::with_hint<sw::load_hint::read_only>(sw::strided_ptr{rows(p), 2});
  });
}

}  // namespace
