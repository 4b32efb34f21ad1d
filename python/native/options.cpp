#include "options.hpp"

#include "gil.hpp"
#include "hooks.hpp"
#include "view.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace stridewise::python {
namespace {

template <class Error>
[[noreturn]] void refuse(const char* name, nb::handle value, const char* allowed) {
  throw Error(std::string{name} + " is " + text(nb::repr(value)) + " but must be " + allowed);
}

/// Python's or a framework's. Most of them pass for 0 and 1.
bool is_flag(nb::handle value) {
  if (PyLong_Check(value.ptr())) return nb::isinstance<nb::bool_>(value);
  return nb::hasattr(value, "item") && nb::isinstance<nb::bool_>(ask(value.attr("item")));
}

/// Takes a framework's integers too. `Error` is for one that is too large.
template <class Error, class Integer = int>
Integer read_integer(const char* name, nb::handle value) {
  const nb::object exact = nb::steal(PyNumber_Index(value.ptr()));
  if (!exact.is_valid()) {
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw nb::python_error{};
    PyErr_Clear();
    refuse<type_error>(name, value, "an integer");
  }
  if (is_flag(value)) refuse<type_error>(name, value, "an integer, not a flag");
  Integer number = 0;
  if (!nb::try_cast(exact, number)) refuse<Error>(name, value, "nearer to 0");
  return number;
}

/// `words` are in the order of the enumerators.
template <class Enum>
Enum read_word(const char* name, nb::handle value, std::initializer_list<const char*> words,
               const char* allowed) {
  const auto* found = std::ranges::find_if(words, [&](const char* word) {
    return nb::isinstance<nb::str>(value) &&
           PyUnicode_CompareWithASCIIString(value.ptr(), word) == 0;
  });
  if (found == words.end()) refuse<argument_error>(name, value, allowed);
  return static_cast<Enum>(found - words.begin());
}

}  // namespace

std::string text(nb::handle object) {
  const nb::str shown{object};
  Py_ssize_t size = 0;
  const char* const letters = PyUnicode_AsUTF8AndSize(shown.ptr(), &size);
  if (letters == nullptr) throw nb::python_error{};
  return {letters, letters + size};
}

bool is_list(nb::handle object) {
  return nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object);
}

int read_axis(nb::handle axis) { return read_integer<axis_error>("axis", axis); }

std::optional<int> read_axis_or_none(nb::handle axis) {
  if (axis.is_none()) return {};
  return read_axis(axis);
}

axis_list read_axes(nb::handle axes) {
  if (axes.is_none()) return {};
  if (!is_list(axes)) return read_axis(axes);
  std::vector<int> listed;
  for (const nb::handle axis : axes) listed.push_back(read_axis(axis));
  return {std::move(listed)};
}

index_t read_count(const char* name, nb::handle count) {
  return read_integer<argument_error, index_t>(name, count);
}

index_t read_size(const char* name, nb::handle size) {
  const index_t count = read_count(name, size);
  if (count >= 0) return count;
  throw argument_error(std::string{name} + " is " + text(size) + " but must not be negative");
}

dtype read_dtype(nb::handle type) {
  std::optional<dtype> found = type_named(text(type));
  if (!found) found = type_named(text(ask(hooks.type_name, type)));
  if (!found || found == dtype::time64) refuse<type_error>("dtype", type, "a bool or a number");
  return *found;
}

bool read_flag(const char* name, nb::handle flag) {
  for (const bool meaning : {false, true}) {
    if (flag.equal(nb::bool_{meaning})) return meaning;
  }
  refuse<type_error>(name, flag, "True or False");
}

order read_order(const char* name, nb::handle descending) {
  return read_flag(name, descending) ? order::descending : order::ascending;
}

nan_position read_nans(nb::handle nans) {
  return read_word<nan_position>("nans", nans, {"last", "first"}, "'last' or 'first'");
}

bit_range read_bits(nb::handle bits) {
  if (bits.is_none()) return {};
  if (!is_list(bits) || nb::len(bits) != 2) {
    refuse<type_error>("bits", bits, "a pair (begin, end)");
  }
  return {read_integer<argument_error>("bits[0]", bits[0]),
          read_integer<argument_error>("bits[1]", bits[1])};
}

op read_op(nb::handle operation) {
  return read_word<op>("op", operation, {"sum", "product", "min", "max"},
                       "'sum', 'product', 'min' or 'max'");
}

side read_side(nb::handle end) {
  return read_word<side>("side", end, {"left", "right"}, "'left' or 'right'");
}

quantile_method read_method(nb::handle method) {
  return read_word<quantile_method>("method", method,
                                    {"linear", "lower", "higher", "nearest", "midpoint"},
                                    "'linear', 'lower', 'higher', 'nearest' or 'midpoint'");
}

}  // namespace stridewise::python
