// What cpu.py loads, to time the library and Highway's vqsort on NumPy's arrays.

#include <stridewise/stridewise.hpp>

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/highway.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>

namespace sw = stridewise;

/// `calls` dense matrices in a row, each of which one call sorts along `axis`.
struct batch {
  std::byte* keys;
  std::int64_t* indices;  ///< If set, the call is `argsort`.
  const char* type;
  sw::index_t calls;
  sw::index_t rows;
  sw::index_t columns;
  int axis;
};

namespace {

sw::dtype type_named(const std::string& name) {
  for (auto type = sw::dtype::boolean; type != sw::dtype::time64;) {
    if (name_of(type) == name) return type;
    type = static_cast<sw::dtype>(static_cast<int>(type) + 1);
  }
  throw sw::error("there is no type " + name);
}

/// The seconds that `call(i)` takes for all of [0, `count`).
template <class Function>
double seconds_of(sw::index_t count, Function call) {
  const auto start = std::chrono::steady_clock::now();
  for (sw::index_t i = 0; i < count; ++i) call(i);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Function>
double or_failure(Function f) {
  try {
    return f();
  } catch (const std::exception& problem) {
    static_cast<void>(std::fprintf(stderr, "%s\n", problem.what()));
    return -1;
  }
}

template <class Key>
double time_vqsort_of(const batch& work) {
#if HWY_MAJOR == 1 && HWY_MINOR == 0 && HWY_PATCH < 5
  const hwy::Sorter sort;
#else
  const auto sort = [](Key* keys, std::size_t size, auto order) { hwy::VQSort(keys, size, order); };
#endif
  return seconds_of(work.calls * work.rows, [&](sw::index_t row) {
    sort(reinterpret_cast<Key*>(work.keys) + row * work.columns, work.columns,
         hwy::SortAscending{});
  });
}

}  // namespace

extern "C" int most_threads() {
  static const int at_first = sw::cpu::max_threads();
  return at_first;
}

/// Seconds; or -1, once the reason is printed.
extern "C" double time_library(const batch* work, int threads) {
  return or_failure([&] {
    static sw::queue q{sw::device{"cpu"}};
    sw::cpu::set_max_threads(threads);
    const sw::dtype type = type_named(work->type);
    const sw::index_t size = work->rows * work->columns;
    return seconds_of(work->calls, [&](sw::index_t i) {
      const sw::any_view keys{
          work->keys + i * size * size_of(type), type, {work->rows, work->columns}};
      if (work->indices == nullptr) return sw::sort(q, keys, {work->axis});
      sw::argsort(q, keys, sw::view{work->indices + i * size, {work->rows, work->columns}},
                  {work->axis});
    });
  });
}

/// The same, for rows of 32- or 64-bit keys. Floats must be finite, as version 1.0 loses the
/// others.
extern "C" double time_vqsort(const batch* work) {
  return or_failure([&] {
    switch (type_named(work->type)) {
      case sw::dtype::uint32: return time_vqsort_of<std::uint32_t>(*work);
      case sw::dtype::uint64: return time_vqsort_of<std::uint64_t>(*work);
      case sw::dtype::float32: return time_vqsort_of<float>(*work);
      case sw::dtype::float64: return time_vqsort_of<double>(*work);
      default: throw sw::error(std::string{"vqsort is not timed on "} + work->type);
    }
  });
}
