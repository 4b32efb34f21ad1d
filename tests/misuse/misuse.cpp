// Each case must fail to compile with the message on its line. With none chosen, the file compiles.

#include <stridewise/stridewise.hpp>

#include <string>
#include <vector>

namespace sw = stridewise;

struct point {
  float x, y;
};

void misuse(sw::queue& q, sw::view<float> reals, [[maybe_unused]] sw::view<int> integers,
            [[maybe_unused]] sw::view<const float> constants,
            [[maybe_unused]] sw::view<point> points) {
  sw::sort(q, reals);
#ifdef STRUCT_KEYS  // a key must be a bool or a number
  sw::sort(q, points);
#endif
#ifdef STRUCT_KEYS_IN_A_SORTER  // a key must be a bool or a number
  sw::radix_sorter<point> sorter{q, 10};
#endif
#ifdef ANOTHER_KEY_IN_A_SORTER  // made for another element type
  sw::radix_sorter<int>{q, 10}.sort(reals);
#endif
#ifdef ANOTHER_SORTED_TYPE  // the sorted keys need the element type of the keys
  sw::sort_copy(q, reals, integers);
#endif
#ifdef REAL_INDICES  // indices must be 32- or 64-bit integers
  sw::argsort(q, integers, reals);
#endif
#ifdef CONST_OUTPUT  // whose elements are not const
  sw::sort(q, constants);
#endif
#ifdef STRUCT_KEYS_IN_TOP_K  // a key must be a bool or a number
  sw::top_k(q, points, points, integers);
#endif
#ifdef ANOTHER_TYPE_OF_TOP_VALUES  // the sorted keys need the element type of the keys
  sw::top_k(q, reals, integers, integers);
#endif
#ifdef REAL_INDICES_IN_TOP_K  // indices must be 32- or 64-bit integers
  sw::top_k(q, reals, reals, reals);
#endif
#ifdef CONST_TOP_VALUES  // whose elements are not const
  sw::top_k(q, reals, constants, integers);
#endif
#ifdef SEGMENTS_IN_TOP_K  // top_k_options|no matching function
  sw::top_k(q, reals, reals, integers, {.segments = integers});
#endif
#ifdef A_STRUCT_AMONG_SEVERAL_KEYS  // a key must be a bool or a number
  sw::argsort_by(q, {reals, points}, integers);
#endif
#ifdef REAL_INDICES_IN_ARGSORT_BY  // indices must be 32- or 64-bit integers
  sw::argsort_by(q, {integers, constants}, reals);
#endif
#ifdef A_SORT_KEY_THAT_WOULD_DANGLE  // no matching
  const sw::sort_key key{std::vector<int>{2, 1}};
#endif
#ifdef SEGMENTS_THAT_WOULD_DANGLE  // could not convert|no viable conversion
  const sw::sort_options options{.segments = std::vector<int>{0, 1}};
#endif
#ifdef CONVERTING_COPY  // copy never converts
  sw::copy(q, integers, reals);
#endif
#ifdef CONVERTING_TAKE  // copy never converts
  sw::take_along_axis(q, reals, integers, integers);
#endif
#ifdef TAKING_BY_REALS  // indices must be integers
  sw::take_along_axis(q, integers, reals, integers);
#endif
#ifdef TAKING_INTO_CONST  // whose elements are not const
  sw::take_along_axis(q, reals, integers, constants);
#endif
#ifdef FILLING_CONST  // whose elements are not const
  sw::fill(q, constants, 0);
#endif
#ifdef FILLING_WITH_AN_UNCHECKED_NUMBER  // a number of a type that has a dtype
  sw::fill(q, integers, 1.5L);
#endif
#ifdef FILLING_STRUCTS_WITH_A_NUMBER  // the value must convert to the type of the elements
  sw::fill(q, points, 1);
#endif
#ifdef NARROWING_REDUCE  // the output must have the input's type
  sw::reduce(q, reals, integers, sw::op::sum);
#endif
#ifdef SCANNING_STRUCTS  // the input must be numbers
  sw::scan(q, points, points, sw::op::sum);
#endif
#ifdef SCANNING_INTO_CONST  // whose elements are not const
  sw::scan(q, reals, constants, sw::op::sum);
#endif
#ifdef WRITING_THROUGH_A_CONST_VIEW  // read-only|returns a const value
  constants(0) = 1;
#endif
#ifdef STORING_THROUGH_A_CONST_VIEW  // a view of const elements is read-only
  constants.store(1, 0);
#endif
#ifdef WRITING_THROUGH_A_LOAD_PTR  // lvalue required as left operand|not assignable
  sw::load_ptr{reals.data()}[0] = 1;
#endif
#ifdef WRITING_A_STRUCT_THROUGH_A_LOAD_PTR  // const point.*discards qualifiers|no viable overloaded
  sw::load_ptr{points.data()}[0] = point{};
#endif
#ifdef WRITING_A_MEMBER_THROUGH_A_LOAD_PTR  // read-only|cannot assign
  sw::load_ptr{points.data()}->x = 1;
#endif
#ifdef WRITING_THROUGH_A_NESTED_LOAD_PTR  // const point.*discards qualifiers|no viable overloaded
  *sw::with_hint<sw::load_hint::global>(points.begin()) = point{};
#endif
#ifdef A_VIEW_THAT_DROPS_CONST  // conver.*view<const float
  reals = [&]() -> sw::view<float> { return constants.as<float>(); }();
#endif
#ifdef A_POINTER_THAT_DROPS_CONST  // conver.*strided_ptr<const float
  sw::strided_ptr<float> writable = constants.begin();
#endif
#ifdef A_NEST_THAT_DROPS_CONST  // const cannot be dropped
  sw::strided_ptr<float, const float*> writable{constants.data(), 2};
#endif
#ifdef A_HINT_THAT_DROPS_CONST  // const cannot be dropped
  sw::with_hint<sw::store_hint::global>(constants.begin());
#endif
#ifdef A_CURSOR_THAT_DROPS_CONST  // conver.*basic_byte_ptr<const void
  sw::byte_ptr writable = sw::const_byte_ptr{reals.data()};
#endif
#ifdef STORING_THROUGH_A_CONST_CURSOR  // a const_byte_ptr is read-only
  sw::const_byte_ptr{reals.data()}.store(1);
#endif
#ifdef DEREFERENCING_A_CURSOR  // a byte_ptr has no element type
  *sw::byte_ptr{reals.data()};
#endif
#ifdef INDEXING_A_CURSOR  // a byte_ptr has no element type
  sw::byte_ptr{reals.data()}[1];
#endif
#ifdef BYTES_OVER_A_STRIDE  // a stride in bytes needs a raw pointer
  sw::strided_ptr{reals.begin(), sw::bytes{8}};
#endif
#ifdef A_VIEW_OF_SLICED_ELEMENTS  // deleted
  struct labelled : point {
    int label;
  } derived[2];
  sw::view<point> bases{derived, {2}};
#endif
#ifdef THE_REAL_PART_OF_A_REAL  // need complex elements
  reals.real();
#endif
#ifdef TOO_FEW_INDICES  // takes one index for each extent
  sw::for_each_index(q, {2, 3}, [](sw::index_t) {});
#endif
#ifdef VALUES_THAT_OWN_MEMORY  // must be trivially copyable
  std::vector<std::string> names;
  sw::sort_by_key(q, reals, names);
#endif
}

void misuse(sw::queue& q, const sw::opencl::kernel& kernel, sw::view<float> reals) {
  sw::opencl::launch(q, kernel, {{1}}, reals, point{});
#ifdef A_POINTER_FOR_OPENCL  // cannot reach the host
  sw::opencl::launch(q, kernel, {{1}}, reals.data());
#endif
#ifdef A_C_ARRAY_FOR_OPENCL  // cannot reach the host
  const float table[2]{};
  sw::opencl::launch(q, kernel, {{1}}, table);
#endif
#ifdef A_VECTOR_FOR_OPENCL  // cannot reach the host
  sw::opencl::launch_folded(q, kernel, {1}, std::vector<float>(1));
#endif
#ifdef AN_ITERATOR_FOR_OPENCL  // cannot reach the host
  sw::opencl::launch(q, kernel, {{1}}, reals.begin());
#endif
}
