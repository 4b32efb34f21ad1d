// Each operator of `_operators/table.py` as a call of the library.

#include "calls.hpp"

#include <stridewise/stridewise.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

namespace stridewise::python {
namespace {

using detail::require;

dtype type_of(const ffi::AnyBuffer& buffer) {
  using enum ffi::DataType;
  constexpr std::pair<ffi::DataType, dtype> types[] = {
      {PRED, dtype::boolean},  {S8, dtype::int8},       {S16, dtype::int16},
      {S32, dtype::int32},     {S64, dtype::int64},     {U8, dtype::uint8},
      {U16, dtype::uint16},    {U32, dtype::uint32},    {U64, dtype::uint64},
      {F16, dtype::float16},   {F32, dtype::float32},   {F64, dtype::float64},
      {BF16, dtype::bfloat16}, {C64, dtype::complex64}, {C128, dtype::complex128}};
  for (const auto& [theirs, ours] : types) {
    if (buffer.element_type() == theirs) return ours;
  }
  throw type_error("XLA gave an array of a type that Stridewise does not know");
}

any_view view_of(const ffi::AnyBuffer& buffer) {
  const auto extents = buffer.dimensions();
  return {buffer.untyped_data(), type_of(buffer),
          std::vector<index_t>(extents.begin(), extents.end())};
}

/// Reads a call's arrays and options. Python has checked the options.
class reader {
 public:
  explicit reader(const xla_call& call)
      : in(call.arrays), out(call.results), options_(call.options) {}

  template <class T>
  T get(std::string_view name) const {
    const ffi::ErrorOr<T> found = options_.get<T>(name);
    require(found.has_value(), "XLA gave no option ", name);
    return *found;
  }

  bool flag(std::string_view name) const { return get<bool>(name); }
  int axis() const { return static_cast<int>(get<std::int64_t>("axis")); }
  bool has(std::string_view name) const { return options_.contains(name); }

  std::vector<double> list(std::string_view name) const {
    const auto numbers = get<ffi::Span<const double>>(name);
    return {numbers.begin(), numbers.end()};
  }

  /// `words` are in the order of the enumerators.
  template <class Enum>
  Enum word(std::string_view name, std::initializer_list<std::string_view> words) const {
    return static_cast<Enum>(std::ranges::find(words, get<std::string_view>(name)) - words.begin());
  }

  order direction(std::string_view name = "descending") const {
    return flag(name) ? order::descending : order::ascending;
  }
  nan_position nans() const { return word<nan_position>("nans", {"last", "first"}); }
  op operation() const { return word<op>("op", {"sum", "product", "min", "max"}); }

  /// They follow so many other arrays.
  std::optional<any_const_view> segments(std::size_t others = 1) const {
    return in.size() > others ? std::optional<any_const_view>{in.back()} : std::nullopt;
  }

  sort_options for_sort() const {
    sort_options options{axis(), direction(), nans(), {}, segments()};
    if (has("bits")) {
      const std::vector<double> bits = list("bits");
      options.bits = {static_cast<int>(bits.at(0)), static_cast<int>(bits.at(1))};
    }
    return options;
  }

  const std::vector<any_view>& in;
  const std::vector<any_view>& out;

 private:
  const ffi::Dictionary& options_;
};

/// For results whose size depends on the data. The count comes last.
const any_view& cleared(queue& q, const reader& r) {
  for (const any_view& result : r.out) fill(q, result, 0);
  return r.out.back();
}

void sort_by_keys(queue& q, const reader& r) {
  const std::vector<double> descending = r.list("descending");
  const std::vector<double> nans_first = r.list("nans");
  std::vector<sort_key> keys;
  keys.reserve(descending.size());
  for (std::size_t i = 0; i < descending.size(); ++i) {
    keys.emplace_back(r.in[i], descending[i] != 0 ? order::descending : order::ascending,
                      nans_first[i] != 0 ? nan_position::first : nan_position::last);
  }
  argsort_by(q, keys, r.out[0], {r.axis(), r.segments(keys.size())});
}

void find_quantiles(queue& q, const reader& r) {
  const auto method =
      r.word<quantile_method>("method", {"linear", "lower", "higher", "nearest", "midpoint"});
  quantile(q, r.in[0], r.list("q"), r.out[0], {r.axis(), method, r.flag("skip_nans")});
}

void find_distinct(queue& q, const reader& r) {
  unique_options options{r.axis()};
  auto next = r.out.begin() + 1;
  if (r.flag("return_index")) options.index = *next++;
  if (r.flag("return_inverse")) options.inverse = *next++;
  if (r.flag("return_counts")) options.counts = *next++;
  unique(q, r.in[0], r.out[0], cleared(q, r), options);
}

void find_runs(queue& q, const reader& r) {
  fill(q, r.out[0], 0);
  fill(q, r.out[1], r.in[0].size());
  run_lengths(q, r.in[0], r.out[0], r.out[1], r.out[2]);
}

/// XLA has made the result the memory of `x`.
void scatter_into(queue& q, const reader& r) {
  detail::scatter(q, r.in[2], r.in[1], r.out[0],
                  r.has("op") ? std::optional{r.operation()} : std::nullopt);
}

using function = void (*)(queue&, const reader&);

const std::map<std::string_view, function>& functions() {
  // clang-format off
  static const std::map<std::string_view, function> by_name{
      {"argmax", [](queue& q, const reader& r) { argmax(q, r.in[0], r.out[0], {r.axis()}); }},
      {"argmin", [](queue& q, const reader& r) { argmin(q, r.in[0], r.out[0], {r.axis()}); }},
      {"argsort", [](queue& q, const reader& r) { argsort(q, r.in[0], r.out[0], r.for_sort()); }},
      {"argsort_by", sort_by_keys},
      {"bincount", [](queue& q, const reader& r) {
         r.in.size() > 1 ? bincount(q, r.in[0], r.in[1], r.out[0]) : bincount(q, r.in[0], r.out[0]);
       }},
      {"compress", [](queue& q, const reader& r) {
         compress(q, r.in[1], r.in[0], r.out[0], cleared(q, r), {r.axis()});
       }},
      {"flatnonzero", [](queue& q, const reader& r) {
         flatnonzero(q, r.in[0], r.out[0], cleared(q, r));
       }},
      {"kth_value", [](queue& q, const reader& r) {
         kth_value(q, r.in[0], r.get<std::int64_t>("k"), r.out[0], r.out[1],
                   {r.axis(), r.direction(), r.nans()});
       }},
      {"median", [](queue& q, const reader& r) {
         median(q, r.in[0], r.out[0], {r.axis(), r.flag("skip_nans")});
       }},
      {"quantile", find_quantiles},
      {"reduce", [](queue& q, const reader& r) {
         reduce(q, r.in[0], r.out[0], r.operation(), {r.axis(), r.segments()});
       }},
      {"reduce_by_key", [](queue& q, const reader& r) {
         reduce_by_key(q, r.in[0], r.in[1], r.out[0], r.out[1], cleared(q, r), r.operation());
       }},
      {"run_lengths", find_runs},
      {"scan", [](queue& q, const reader& r) {
         scan(q, r.in[0], r.out[0], r.operation(), {r.axis(), r.flag("exclusive"), r.segments()});
       }},
      {"scatter", scatter_into},
      {"searchsorted", [](queue& q, const reader& r) {
         searchsorted(q, r.in[0], r.in[1], r.out[0],
                      {r.word<side>("side", {"left", "right"}), r.direction(), r.nans()});
       }},
      {"sort", [](queue& q, const reader& r) { sort_copy(q, r.in[0], r.out[0], r.for_sort()); }},
      {"sort_with_indices", [](queue& q, const reader& r) {
         sort_with_indices(q, r.in[0], r.out[0], r.out[1], r.for_sort());
       }},
      {"take", [](queue& q, const reader& r) { take(q, r.in[0], r.in[1], r.out[0], {r.axis()}); }},
      {"take_along_axis", [](queue& q, const reader& r) {
         take_along_axis(q, r.in[0], r.in[1], r.out[0], {r.axis()});
       }},
      {"top_k", [](queue& q, const reader& r) {
         top_k(q, r.in[0], r.out[0], r.out[1], {r.axis(), r.direction("largest"), r.nans()});
       }},
      {"unique", find_distinct}};
  // clang-format on
  return by_name;
}

}  // namespace

xla_call::xla_call(const ffi::RemainingArgs& given, const ffi::RemainingRets& room,
                   const ffi::Dictionary& attributes)
    : options(attributes) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    arrays.push_back(view_of(given.get<ffi::AnyBuffer>(i).value()));
  }
  for (std::size_t i = 0; i < room.size(); ++i) {
    results.push_back(view_of(*room.get<ffi::AnyBuffer>(i).value()));
  }
}

void run(queue& q, const xla_call& call) {
  const reader r{call};
  functions().at(r.get<std::string_view>("call"))(q, r);
}

}  // namespace stridewise::python
