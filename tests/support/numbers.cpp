#include "support/numbers.hpp"

#include "support/keys.hpp"
#include "support/oracle.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>

namespace {

using sw::dtype;
using sw::op;

bool is_inexact(dtype type) { return is_complex(type) || fields_of(type).exponent > 0; }
bool is_signed(dtype type) { return type != dtype::boolean && !is_unsigned(type); }

/// An integer, extended to 64 bits, or else a real or complex number.
struct number {
  std::uint64_t integer = 0;
  std::complex<double> value{};
};

double decode(std::uint64_t bits, float_fields fields) {
  const int top = (1 << fields.exponent) - 1;
  const int exponent = static_cast<int>(bits >> fields.mantissa) & top;
  const std::uint64_t unit = std::uint64_t{1} << fields.mantissa;
  const auto digits = static_cast<double>(bits % unit + (exponent == 0 ? 0 : unit));
  double magnitude = std::ldexp(digits, std::max(exponent, 1) - top / 2 - fields.mantissa);
  if (exponent == top) magnitude = bits % unit == 0 ? HUGE_VAL : NAN;
  return bits >> (fields.mantissa + fields.exponent) != 0 ? -magnitude : magnitude;
}

std::uint64_t encode(double value, float_fields fields) {
  const int top = (1 << fields.exponent) - 1;
  const std::uint64_t infinity = static_cast<std::uint64_t>(top) << fields.mantissa;
  if (std::isnan(value)) return infinity + 1;
  if (value == 0) return 0;
  std::uint64_t bits = infinity;
  if (std::isfinite(value)) {
    const int exponent = std::max(std::ilogb(value), 1 - top / 2);
    const double digits = std::nearbyint(std::ldexp(std::abs(value), fields.mantissa - exponent));
    bits = std::min(bits, (static_cast<std::uint64_t>(exponent + top / 2 - 1) << fields.mantissa) +
                              static_cast<std::uint64_t>(digits));
  }
  return value < 0 ? bits | std::uint64_t{1} << (fields.mantissa + fields.exponent) : bits;
}

dtype part_of(dtype type) { return type == dtype::complex64 ? dtype::float32 : dtype::float64; }

number read(const std::byte* place, dtype type) {
  const index_t size = size_of(type);
  if (is_complex(type)) {
    return {0,
            {read(place, part_of(type)).value.real(),
             read(place + size / 2, part_of(type)).value.real()}};
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, place, size);
  if (is_inexact(type)) return {0, decode(bits, fields_of(type))};
  if (type == dtype::boolean) return {bits != 0 ? 1U : 0U};
  const std::uint64_t sign = is_signed(type) ? std::uint64_t{1} << (8 * size - 1) : 0;
  return {(bits ^ sign) - sign};
}

void write(std::byte* place, dtype type, const number& x) {
  if (is_complex(type)) {
    write(place, part_of(type), {0, x.value.real()});
    return write(place + size_of(type) / 2, part_of(type), {0, x.value.imag()});
  }
  std::uint64_t bits = is_inexact(type) ? encode(x.value.real(), fields_of(type)) : x.integer;
  if (type == dtype::boolean) bits = bits != 0 ? 1 : 0;
  std::memcpy(place, &bits, size_of(type));
}

number identity(op operation, dtype type) {
  if (operation == op::sum) return {};
  if (operation == op::product) return {1, 1};
  const std::uint64_t all =
      type == dtype::boolean ? 1 : ~std::uint64_t{0} >> (64 - 8 * size_of(type));
  if (operation == op::min) return {is_signed(type) ? all >> 1 : all, HUGE_VAL};
  return {is_signed(type) ? ~(all >> 1) + (type == dtype::time64 ? 1 : 0) : 0, -HUGE_VAL};
}

number combine(op operation, dtype type, const number& a, const number& b) {
  if (operation == op::sum) return {a.integer + b.integer, a.value + b.value};
  if (operation == op::product) return {a.integer * b.integer, a.value * b.value};
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  for (const number& x : {a, b}) {
    if (std::isnan(x.value.real()) || (type == dtype::time64 && x.integer == sign)) return x;
  }
  const std::uint64_t flip = is_signed(type) ? sign : 0;
  const bool less =
      is_inexact(type) ? a.value.real() < b.value.real() : (a.integer ^ flip) < (b.integer ^ flip);
  return less == (operation == op::min) ? a : b;
}

/// In row-major order, with `axis` moved last.
std::vector<std::byte*> lanes_of(const sw::any_view& view, int axis) {
  std::vector<int> axes(view.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + axis, axes.begin() + axis + 1, axes.end());
  return elements_of(view.permuted(axes));
}

/// Whether a scan starts afresh at each position of a lane.
std::vector<bool> starts_in_lane(index_t length,
                                 const std::optional<sw::any_const_view>& segments = {}) {
  std::vector<bool> starts(length);
  std::vector<index_t> offsets;
  if (segments) offsets = read_integers({sw::detail::layout_of(*segments), segments->format()});
  offsets.push_back(0);
  for (const index_t offset : offsets) {
    if (offset < length) starts[offset] = true;
  }
  return starts;
}

/// The result after each of `elements`, which are one lane after another.
std::vector<number> running_results(const std::vector<std::byte*>& elements,
                                    const std::vector<bool>& starts, op operation, dtype from,
                                    dtype to) {
  std::vector<number> results;
  results.reserve(elements.size());
  for (const std::byte* element : elements) {
    const number next = read(element, from);
    const bool is_first = starts[results.size() % starts.size()];
    results.push_back(is_first ? next : combine(operation, to, results.back(), next));
  }
  return results;
}

}  // namespace

std::vector<arithmetic_case> arithmetic_cases() {
  std::vector<arithmetic_case> cases;
  std::vector<dtype> types{key_types.begin(), key_types.end()};
  types.insert(types.end(), {dtype::complex64, dtype::complex128});
  for (const op operation : {op::sum, op::product, op::min, op::max}) {
    const bool compares = operation == op::min || operation == op::max;
    for (const dtype type : types) {
      if (compares ? is_complex(type) : type == dtype::time64) continue;
      cases.push_back({operation, type, type});
      if (size_of(type) >= 8) continue;
      const dtype wider_real = size_of(type) == 2 ? dtype::float32 : dtype::float64;
      cases.push_back({operation, type, is_inexact(type) ? wider_real : dtype::int64});
      if (!is_signed(type)) cases.push_back({operation, type, dtype::uint64});
    }
  }
  return cases;
}

void fill_numbers(const sw::any_view& view, op operation, std::mt19937_64& random) {
  const dtype type = view.dtype();
  if (operation == op::min || operation == op::max) {
    return fill_keys(view, static_cast<pattern>(random() % pattern_count), random);
  }
  const auto small = [&] { return static_cast<double>(random() % 7) - 3; };
  for (std::byte* element : elements_of(view)) {
    // Odd factors never make a product 0, however it wraps.
    number x{operation == op::product ? random() | 1 : random(), {small(), small()}};
    if (type == dtype::boolean) x.integer = (random() % 64 == 0) == (operation == op::sum) ? 1 : 0;
    if (operation == op::product) {
      x.value = random() % 2 == 0 ? 1 : -1;
      if (is_complex(type) && random() % 2 == 0) x.value = {0, x.value.real()};
      if (random() % view.size() < 4) x.value *= 1.5;
    }
    write(element, type, x);
    if (type == dtype::boolean) *element <<= random() % 8;
  }
}

void reduce_with_oracle(const sw::any_view& from, const sw::any_view& to, op operation,
                        std::optional<int> axis) {
  const index_t length = axis ? from.extent(*axis) : from.size();
  const auto results = running_results(axis ? lanes_of(from, *axis) : elements_of(from),
                                       starts_in_lane(length), operation, from.dtype(), to.dtype());
  for (index_t end = 0; std::byte* element : elements_of(to)) {
    end += length;
    write(element, to.dtype(), results[end - 1]);
  }
}

void scan_with_oracle(const sw::any_view& from, const sw::any_view& to, op operation,
                      const sw::scan_options& options) {
  const int axis = (options.axis.value_or(options.segments ? 0 : -1) + from.rank()) % from.rank();
  const index_t length = from.extent(axis);
  const std::vector<bool> starts = starts_in_lane(length, options.segments);
  const auto results =
      running_results(lanes_of(from, axis), starts, operation, from.dtype(), to.dtype());
  for (index_t i = 0; std::byte* element : lanes_of(to, axis)) {
    const bool empty = options.exclusive && starts[i % length];
    write(element, to.dtype(),
          empty ? identity(operation, to.dtype()) : results[options.exclusive ? i - 1 : i]);
    ++i;
  }
}

void combine_with_oracle(const slices& from, const std::vector<index_t>& targets, const slices& to,
                         op operation, index_t fresh) {
  const dtype type = to.dtype();
  for (index_t j = 0; j < to.width(); ++j) {
    std::array<std::byte, 16> start{};
    write(start.data(), type, identity(operation, type));
    for (index_t i = 0; i < std::min(fresh, to.size()); ++i) {
      std::memcpy(to.at(i, j), start.data(), size_of(type));
    }
    // Only the targets that are named get a total, which is rounded once.
    std::vector<std::pair<index_t, number>> totals;
    std::vector<int> slots(to.size(), -1);
    for (index_t i = 0; i < from.size(); ++i) {
      const index_t target = targets[i];
      if (target < 0 || target >= to.size()) continue;
      if (slots[target] < 0) {
        slots[target] = static_cast<int>(totals.size());
        totals.emplace_back(target, read(to.at(target, j), type));
      }
      number& total = totals[slots[target]].second;
      number next = read(from.at(i, j), from.dtype());
      if (is_inexact(type) && !is_inexact(from.dtype())) {
        next.value = static_cast<double>(number_at(from.at(i, j), from.dtype()));
      }
      total = combine(operation, type, total, next);
    }
    for (const auto& [target, total] : totals) write(to.at(target, j), type, total);
  }
}

void write_near(std::byte* place, dtype type, long double value) {
  const long double whole = std::isnan(value) ? 0 : std::clamp(value, -0x1p63L, 0x1p64L - 1);
  const std::uint64_t integer = whole < 0
                                    ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole))
                                    : static_cast<std::uint64_t>(whole);
  write(place, type, {integer, static_cast<double>(value)});
}

bool are_same_number(const std::byte* a, const std::byte* b, dtype type) {
  if (!is_inexact(type)) return std::memcmp(a, b, size_of(type)) == 0;
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  const std::complex<double> x = read(a, type).value;
  const std::complex<double> y = read(b, type).value;
  return same(x.real(), y.real()) && same(x.imag(), y.imag());
}

void normalise(sw::queue& q, const sw::any_view& view) {
  if (!is_inexact(view.dtype())) return;
  std::vector<std::byte> bytes(view.size() * view.element_size());
  const sw::any_view host{bytes.data(), view.format(),
                          std::span{sw::detail::layout_of(view).extents}.first(view.rank())};
  sw::copy(q, view, host);
  for (std::byte* element : elements_of(host))
    write(element, view.dtype(), read(element, view.dtype()));
  sw::copy(q, host, view);
}
