#include "algorithms/conversions.hpp"

#include <algorithm>
#include <utility>

namespace stridewise::detail {
namespace {

/// The bytes of the real type that NumPy promotes a number, or a part of it, to.
index_t real_size(dtype type) {
  const index_t size = size_of(part_of(type));
  return std::clamp<index_t>(is_integer(type) ? 2 * size : size, 4, 8);
}

}  // namespace

void convert(const pipeline& work, const any_const_view& from, const any_view& to) {
  if (from.dtype() == to.dtype()) return work.copy(from, to);
  work.submit(make_map_job(convert_step{from.dtype(), to.dtype(), to.element_size()}, to, from));
}

dtype common_type(dtype a, dtype b) {
  if (a == b) return a;
  if (kind_of(a) > kind_of(b)) std::swap(a, b);
  if (is_integer(b)) {
    if (a == dtype::boolean) return b;
    if (kind_of(a) == kind_of(b)) return size_of(a) > size_of(b) ? a : b;
    if (b == dtype::uint64) return dtype::float64;
    return find_dtype(number_kind::signed_, std::max(size_of(a), 2 * size_of(b)));
  }
  const index_t size = std::max(real_size(a), real_size(b));
  return find_dtype(kind_of(b), is_complex(b) ? 2 * size : size);
}

any_const_view converted(pipeline& work, const any_const_view& numbers, dtype type) {
  if (numbers.dtype() == type) return numbers;
  const any_view result = work.reserve(numbers, type);
  if (numbers.empty()) return result;
  if (!is_complex(type)) {
    convert(work, numbers, result);
  } else if (is_complex(numbers.dtype())) {
    convert(work, numbers.real(), result.real());
    convert(work, numbers.imag(), result.imag());
  } else {
    convert(work, numbers, result.real());
    work.fill(result.imag(), 0);
  }
  return result;
}

any_const_view with_one_nan(pipeline& work, const any_const_view& keys, int axis) {
  if (!is_complex(keys.dtype())) return keys;
  const any_view unified = work.reserve(keys, keys.format(), axis);
  work.submit(make_map_job(unify_nans_step{keys.element_size() / 2}, unified, keys));
  return unified;
}

}  // namespace stridewise::detail
