#include "algorithms/index_checks.hpp"

#include <stridewise/detail/arguments.hpp>

#include <cstdint>
#include <span>

namespace stridewise::detail {

void check_index_input(const checker& check, const argument& indices) {
  if (!is_integer(indices.view.dtype())) check.refuse_type(indices, " but must be an integer");
  check.input(indices);
}

void check_index_output(const checker& check, const argument& integers, index_t greatest) {
  const dtype type = integers.view.dtype();
  if (!is_index(type)) check.refuse_type(integers, " but must be a 32- or 64-bit integer");
  if (size_of(type) == 4 && greatest > (type == dtype::int32 ? INT32_MAX : UINT32_MAX)) {
    check.refuse(integers.name, " has type ", name_of(type), " but may have to hold ", greatest,
                 "; use 64-bit integers");
  }
  check.output(integers);
}

void check_count(const checker& check, const any_view& count, index_t greatest) {
  if (count.size() != 1) {
    check.refuse("count has shape ", describe_shape(layout_of(count)),
                 " but must have one element");
  }
  check_index_output(check, {"count", count}, greatest);
}

void check_offsets(const checker& check, const any_const_view& segments) {
  check_index_input(check, {"segments", segments});
  if (segments.rank() != 1 || segments.empty()) {
    check.refuse("segments has shape ", describe_shape(layout_of(segments)),
                 " but must have rank 1, with n + 1 offsets for n segments");
  }
}

void check_rank_1(const checker& check, const argument& checked) {
  if (checked.view.rank() != 1) {
    check.refuse(checked.name, " has shape ", describe_shape(layout_of(checked.view)),
                 " but must have rank 1");
  }
}

void check_length(const checker& check, const argument& checked, index_t length) {
  if (checked.view.rank() != 1 || checked.view.size() != length) {
    check.refuse(checked.name, " has shape ", describe_shape(layout_of(checked.view)),
                 " but must have (", length, ",)");
  }
}

void check_disjoint(const checker& check, std::initializer_list<std::optional<argument>> outputs) {
  for (const auto* first = outputs.begin(); first != outputs.end(); ++first) {
    for (const std::optional<argument>& later : std::span{first + 1, outputs.end()}) {
      if (const std::optional<argument>& own = *first; own && later) check.disjoint(*own, *later);
    }
  }
}

dtype index_type_for(index_t length) {
  return length <= index_t{1} << 32 ? dtype::uint32 : dtype::uint64;
}

}  // namespace stridewise::detail
