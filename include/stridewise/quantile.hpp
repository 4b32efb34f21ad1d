#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/array_spec.hpp>
#include <stridewise/axis_list.hpp>
#include <stridewise/detail/arguments.hpp>
#include <stridewise/quantile_method.hpp>
#include <stridewise/queue.hpp>

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

namespace stridewise {

/// The quantiles to find, each from 0 to 1: one number, or a braced list or range on the host.
class fractions {
 public:
  fractions(double one) : values_{one} {}
  fractions(std::initializer_list<double> list) : values_(list), is_list_(true) {}

  template <std::ranges::input_range Range>
    requires std::floating_point<std::ranges::range_value_t<Range>>
  fractions(const Range& range)
      : values_(std::ranges::begin(range), std::ranges::end(range)), is_list_(true) {}

  std::span<const double> values() const { return values_; }
  /// A list gives the results a first axis of its own.
  bool is_list() const { return is_list_; }

 private:
  std::vector<double> values_;
  bool is_list_ = false;
};

struct quantile_options {
  axis_list axis{};
  quantile_method method = quantile_method::linear;
  /// Whether NaNs are left out. If not, one NaN makes all of its lane's results NaN.
  bool skip_nans = false;
};

struct median_options {
  axis_list axis{};
  bool skip_nans = false;
};

namespace detail {

void quantile(const char* call, queue& q, const any_const_view& keys, const fractions& wanted,
              const any_view& results, const quantile_options& options);
void median(queue& q, const any_const_view& keys, const any_view& results,
            const median_options& options);

}  // namespace detail

/// Writes each lane's quantiles: for a fraction f of n keys, what lies at place f (n - 1) of their
/// ascending sort. The shape of `results` omits the lanes' axes, or keeps them as 1, after a first
/// axis for a list of fractions. Its type is any real one, or the keys' if the method never
/// interpolates; times give times. A lane with no keys gives NaN.
/// Throws `argument_error` if a fraction is not from 0 to 1, or the keys are complex.
template <class Keys, class Results>
void quantile(queue& q, Keys&& keys, const fractions& wanted, Results&& results,
              const quantile_options& options = {}) {
  detail::quantile("quantile", q, detail::key_input(keys), wanted, detail::output(results),
                   options);
}

/// The quantile 0.5: each lane's middle key, or the mean of its two middle keys.
template <class Keys, class Results>
void median(queue& q, Keys&& keys, Results&& results, const median_options& options = {}) {
  detail::median(q, detail::key_input(keys), detail::output(results), options);
}

namespace result_of {

/// The type is the keys', but `float64` where integers or bools are interpolated. If `keeps_axes`,
/// the lanes' axes stay, with an extent of 1.
array_spec quantile(const array_spec& keys, const fractions& wanted,
                    const quantile_options& options = {}, bool keeps_axes = false);

array_spec median(const array_spec& keys, const median_options& options = {},
                  bool keeps_axes = false);

}  // namespace result_of
}  // namespace stridewise
