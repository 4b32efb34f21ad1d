#include "algorithms/arithmetic_types.hpp"

#include <stridewise/detail/arguments.hpp>

#include <string>

namespace stridewise::detail {

element_format usual_result(op operation, element_format from) {
  if (operation == op::min || operation == op::max) return from;
  switch (kind_of(from.dtype())) {
    case number_kind::boolean:
    case number_kind::signed_: return dtype::int64;
    case number_kind::unsigned_: return dtype::uint64;
    case number_kind::real: return from.size() == 2 ? dtype::float32 : from;
    default: return from;
  }
}

void check_arithmetic_types(const checker& check, op operation, const argument& from,
                            const argument& to) {
  if (operation > op::max) {
    check.refuse("the operation is ", static_cast<int>(operation),
                 " but must be op::sum, op::product, op::min or op::max");
  }
  const dtype type = from.view.dtype();
  const bool compares = operation == op::min || operation == op::max;
  if (kind_of(type) == number_kind::none) check.refuse_type(from, " but must be numbers");
  if (is_complex(type) && compares) check.refuse_type(from, ", which has no min or max");
  if (kind_of(type) == number_kind::time && !compares)
    check.refuse_type(from, ", which has only min and max");
  if (holds_results(to.view.dtype(), type)) return;

  std::string allowed{name_of(type)};
  for (const dtype wider : {dtype::int64, dtype::uint64, dtype::float32, dtype::float64}) {
    if (wider != type && holds_results(wider, type)) allowed += message(" or ", name_of(wider));
  }
  check.refuse_type(to, " but for ", name_of(type), " it must be ", allowed);
}

}  // namespace stridewise::detail
