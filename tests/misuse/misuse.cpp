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
#ifdef STRUCT_KEYS  // a key must be a bool, an integer or a real number
  sw::sort(q, points);
#endif
#ifdef STRUCT_KEYS_IN_A_SORTER  // a key must be a bool, an integer or a real number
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
#ifdef CONVERTING_COPY  // copy never converts
  sw::copy(q, integers, reals);
#endif
#ifdef VALUES_THAT_OWN_MEMORY  // must be trivially copyable
  std::vector<std::string> names;
  sw::sort_by_key(q, reals, names);
#endif
}
