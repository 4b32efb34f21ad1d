#include "results.hpp"

#include "options.hpp"

namespace stridewise::python {

any_view positions(call& work, nb::handle out, const array_spec& usual, nb::handle asked) {
  return work.result(out, usual.extents(), work.index_type("indices", asked, usual.dtype()));
}

std::vector<any_view> keys_and_positions(call& work, nb::handle out,
                                         const values_and_indices& usual, nb::handle asked,
                                         const char* results) {
  const auto& [values, indices] = usual;
  return work.results(
      out, {{"values", values.extents()},
            {"indices", indices.extents(), work.index_type(results, asked, indices.dtype())}});
}

dtype arithmetic_type(const call& work, const char* results, op operation, nb::handle asked,
                      dtype from, dtype usual) {
  const bool compares = operation == op::min || operation == op::max;
  return compares && asked.is_none() ? from : work.result_type(results, asked, usual, from);
}

std::optional<dtype> wider_type(op operation, dtype from, dtype to) {
  const bool is_narrow = from == dtype::boolean || (detail::is_integer(from) && size_of(from) < 4);
  if (!is_narrow || operation == op::min || operation == op::max) return {};
  if (to == dtype::int32) return dtype::int64;
  const bool is_signed = detail::kind_of(from) == detail::number_kind::signed_;
  return to == dtype::uint32 && !is_signed ? std::optional{dtype::uint64} : std::nullopt;
}

nb::object scalar_if_single(const call& work, nb::handle out, const any_view& view,
                            nb::object result) {
  if (view.rank() > 0 || !out.is_none() || !work.is_numpy()) return result;
  return result[nb::tuple{}];
}

void require_shape(const any_view& out, const integer_list& shape) {
  if (out.extents() == shape) return;
  throw argument_error("out has shape " + text(to_python(out.extents())) + " but must have " +
                       text(to_python(shape)));
}

}  // namespace stridewise::python
