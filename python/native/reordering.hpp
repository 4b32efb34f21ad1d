#pragma once

#include "call.hpp"

#include <string>
#include <vector>

namespace stridewise::python {

/// The values of `sort_by_key`, an array or a tuple of them, whose keys are the call's first array.
/// They are gathered into staging arrays, so none changes unless the work succeeds for all.
class reordering {
 public:
  reordering(call& work, nb::handle values);

  /// `order` has the shape of the keys.
  void gather(queue& q, const any_const_view& order, int axis) const;

 private:
  struct moved {
    any_view from;
    any_view to;
  };

  void add(call& work, const std::string& name, nb::handle array);

  std::vector<moved> arrays_;
};

}  // namespace stridewise::python
