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

void require_shape(const any_view& out, const integer_list& shape) {
  if (out.extents() == shape) return;
  throw argument_error("out has shape " + text(to_python(out.extents())) + " but must have " +
                       text(to_python(shape)));
}

}  // namespace stridewise::python
