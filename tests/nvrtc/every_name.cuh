// A kernel that uses every pointer, every member of a view, and complex numbers. It is compiled
// without a GPU by test_nvrtc.py, and run by tests/python/test_own_kernels.py.

#include <stridewise/stridewise.hpp>

#include <cuda_fp16.h>
#include <cuda/std/complex>
#include <cuda/std/mdspan>

namespace sw = stridewise;
using complex = cuda::std::complex<double>;

struct particle {
  int id;
  cuda::std::array<int, 2> place;
};

static_assert(sw::dtype_of_v<complex> == sw::dtype::complex128);
static_assert(sw::dtype_of_v<float2> == sw::dtype::complex64);
static_assert(sw::dtype_of_v<__half> == sw::dtype::float16);
static_assert(sw::size_of(sw::dtype_of_v<sw::bfloat16>) == 2);
static_assert(sw::all_dtypes[0] == sw::dtype_of_v<particle>);
static_assert(cuda::std::random_access_iterator<sw::pitched_ptr<int>>);
static_assert(cuda::std::ranges::random_access_range<sw::view<int>>);
static_assert(cuda::std::ranges::borrowed_range<sw::view<int>>);
static_assert(cuda::std::ranges::view<sw::view<int>>);

// Leaves the number of the first line that fails in `*failed`.
#define EXPECT(...) \
  if (!(__VA_ARGS__) && *failed == 0) *failed = __LINE__

template <sw::load_hint... Hints>
__device__ void check_loads(const int* numbers, int* failed) {
  EXPECT(((sw::with_hint<Hints>(numbers)[5] == 5) && ...));
}

template <sw::store_hint... Hints>
__device__ void check_stores(int* room, int* failed) {
  int next = 0;
  ((sw::with_hint<Hints>(room)[next] = next + 1, ++next), ...);
  for (int i = 0; i < next; ++i) EXPECT(room[i] == i + 1);
}

__device__ void check_pointers(const int* numbers, int* room, int* failed) {
  const sw::strided_ptr thirds{numbers, 3};
  const sw::strided_ptr backwards{numbers + 23, sw::bytes{-8}};
  EXPECT(thirds[2] == 6 && (thirds + 4) - thirds == 4 && thirds < thirds + 1);
  EXPECT(backwards[1] == 21 && backwards.byte_stride() == -8);

  const sw::pitched_ptr rows{numbers, 2, sw::bytes{24}};
  EXPECT(rows[3] == 7 && rows.width() == 2 && rows.byte_pitch() == 24);
  EXPECT(sw::strided_ptr{rows, 2}[2] == 12);
  EXPECT(sw::with_hint<sw::load_hint::read_only>(rows)[5] == 13);

  using load = sw::load_hint;
  using store = sw::store_hint;
  check_loads<load::normal, load::all_levels, load::global, load::streaming, load::last_use,
              load::uncached, load::read_only, load::volatile_>(numbers, failed);
  check_stores<store::normal, store::write_back, store::global, store::streaming,
               store::write_through, store::volatile_>(room, failed);

  const sw::byte_ptr cursor{room};
  (cursor + 1).store(2.5);
  EXPECT((cursor + 1).load<double>() == 2.5);
  EXPECT(*(sw::const_byte_ptr{numbers} + 8).as<int>() == 2);
}

__device__ void check_views(const int* numbers, int* room, int* failed) {
  const sw::view table{numbers, {4, 6}};
  EXPECT(table(1, 2) == 8 && table.load(3, 5) == 23 && table.data() == numbers);
  EXPECT(table.rank() == 2 && table.size() == 24 && !table.empty() && table.byte_stride(0) == 24);
  EXPECT(table.memory() == sw::memory_kind::unknown);
  EXPECT(sw::view{numbers, table.extents()}.extent(-1) == 6);
  EXPECT(sw::view{numbers, {2, 2}, sw::byte_strides{8, 40}}(1, 1) == 12);
  EXPECT(table.row(2)[1] == 13 && table.column(2)[1] == 8 && table.at(0, 3)(0) == 18);
  EXPECT(table.slice(1, 1, 6, 2)(0, 2) == 5 && table.reversed(0)(0, 0) == 18);
  EXPECT(table.transposed()(5, 0) == 5 && table.permuted({1, 0})(0, 1) == 6);
  EXPECT(table.broadcast({2, 4, 6})(1, 1, 1) == 7 && table.reshaped({-1, 3})(2, 0) == 6);

  int sum = 0;
  for (const int number : table.column(1)) sum += number;
  EXPECT(sum == 40);

  const auto particles = sw::view{numbers, 24}.as<particle>();
  EXPECT(particles.field(&particle::id)(2) == 6);
  EXPECT(particles.field(&particle::place).components()(1, 1) == 5);

  using matrix = cuda::std::mdspan<const int, cuda::std::dextents<int, 2>>;
  EXPECT(sw::view{sw::to_mdspan<matrix>(table)}(2, 3) == 15);

  cuda::std::array<int, 2> pair{7, 9};
  EXPECT(sw::view{pair}[1] == 9);
  const sw::view written{room, 4};
  written.store(11, 3);
  EXPECT(room[3] == 11 && sw::view<const int>{written}[3] == 11);
}

__device__ void check_complex_numbers(complex* points, int* failed) {
  const sw::view field{points, 2};
  field[0] = complex{1, 2};
  sw::with_hint<sw::store_hint::streaming>(field.begin())[1] = field[0] * field[0];
  EXPECT(field.real()(1) == -3 && field.imag()(1) == 4);
  EXPECT(*sw::with_hint<sw::load_hint::global>(points) == complex{1, 2});
}

/// `numbers` holds 0 to 23. `room` has space for 6 integers, and `points` for 2 complex numbers.
extern "C" __global__ void every_name(const int* numbers, int* room, complex* points, int* failed) {
  if (sw::cuda::global_index() != 0 || sw::cuda::global_index<2>(0) != 0) return;
  check_pointers(numbers, room, failed);
  check_views(numbers, room, failed);
  check_complex_numbers(points, failed);
}
