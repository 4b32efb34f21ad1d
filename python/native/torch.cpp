#include "torch.hpp"

#include "gil.hpp"

#include <nanobind/stl/vector.h>
#include <stridewise/error.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace stridewise::python {
namespace {

/// Set when the first tensor is seen, and never released. `_frameworks/torch.py` says what each is.
struct torch_parts {
  nb::handle framework, tensor, forward_ad;
  nb::handle is_tracing, count_modes, is_transforming, current_gpu, empty_on_cpu, empty_on_gpu;
  /// By the library's `dtype`. Null where PyTorch has none.
  std::array<nb::handle, all_dtypes.size()> types;
} torch;

/// Interned, so that a look-up need not make and hash them.
struct attribute_names {
  nb::handle current_level, data_ptr, dtype, get_device, is_conj, is_cpu, is_cuda, is_inference,
      is_neg, nbytes, requires_grad, shape, stride, untyped_storage;
} names;

nb::object call_method(nb::handle object, nb::handle name) {
  return parking_at_exit([&] { return object.attr(name)(); });
}

bool is_true(nb::handle flag) { return flag.ptr() == Py_True; }
bool has_flag(nb::handle x, nb::handle name) { return is_true(nb::getattr(x, name)); }

/// Whether PyTorch just runs its operations, with no trace, mode, transform or tangents.
bool is_eager() {
  return !is_true(torch.is_tracing()) && nb::cast<int>(torch.count_modes()) == 0 &&
         !is_true(torch.is_transforming()) &&
         nb::cast<int>(torch.forward_ad.attr(names.current_level)) < 0;
}

std::optional<dtype> type_of(nb::handle x) {
  const nb::object own = x.attr(names.dtype);
  const auto* found = std::ranges::find_if(torch.types, [&](auto type) { return own.is(type); });
  if (found == torch.types.end()) return {};
  return static_cast<dtype>(found - torch.types.begin());
}

bool is_lazy(nb::handle x, dtype type) {
  return is_true(call_method(x, names.is_neg)) ||
         (detail::is_complex(type) && is_true(call_method(x, names.is_conj)));
}

std::optional<any_view> elements_of(nb::handle x, dtype type) {
  const nb::object shape = x.attr(names.shape);
  const nb::object steps = call_method(x, names.stride);
  const std::size_t rank = nb::len(shape);
  if (rank > max_rank) return {};
  std::array<index_t, max_rank> extents, strides;  // NOLINT(*-member-init): only `rank` are used.
  for (Py_ssize_t axis = 0; std::cmp_less(axis, rank); ++axis) {
    extents[axis] = nb::cast<index_t>(nb::handle{PyTuple_GetItem(shape.ptr(), axis)});
    const auto step = nb::cast<index_t>(nb::handle{PyTuple_GetItem(steps.ptr(), axis)});
    if (__builtin_mul_overflow(step, size_of(type), &strides[axis])) return {};
  }
  return any_view{start_of_tensor(x), type, std::span{extents.data(), rank},
                  std::span{strides.data(), rank}};
}

/// A tensor's own address is no proof of memory, since it adds an offset even to null.
bool lies_in(nb::handle storage, const any_view& elements) {
  const auto start = nb::cast<std::intptr_t>(call_method(storage, names.data_ptr));
  const auto size = nb::cast<index_t>(call_method(storage, names.nbytes));
  const auto first = reinterpret_cast<std::intptr_t>(elements.data());
  return start != 0 && reach(elements) <= size - (first - start);
}

std::optional<plain_array> read_tensor(nb::handle x, use how) {
  const bool is_on_gpu = has_flag(x, names.is_cuda);
  if (!is_on_gpu && !has_flag(x, names.is_cpu)) return {};
  if (how != use::order && has_flag(x, names.requires_grad)) return {};
  if (writes(how) && is_true(call_method(x, names.is_inference))) return {};
  const std::optional<dtype> type = type_of(x);
  if (!type || is_lazy(x, *type)) return {};
  const nb::object storage = call_method(x, names.untyped_storage);
  const std::optional<any_view> elements = elements_of(x, *type);
  if (!elements || !lies_in(storage, *elements)) return {};
  return plain_array{*elements, is_on_gpu ? call_method(x, names.get_device) : nb::none(),
                     torch.framework};
}

/// In elements. They wrap round only for a shape that PyTorch refuses.
integer_list dense_strides(const integer_list& shape) {
  integer_list strides(shape.size());
  std::uint64_t step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<index_t>(step);
    step *= std::max<index_t>(shape[axis], 1);
  }
  return strides;
}

void set_torch(const nb::kwargs& given) {
  const auto part = [&](const char* name) { return nb::object{given[name]}.release(); };
  torch_parts parts{part("framework"),    part("tensor"),
                    part("forward_ad"),   part("is_tracing"),
                    part("count_modes"),  part("is_transforming"),
                    part("current_gpu"),  part("empty_on_cpu"),
                    part("empty_on_gpu"), {}};
  for (const auto [type, name] : nb::cast<nb::dict>(given["formats"])) {
    parts.types.at(static_cast<std::size_t>(format_from(name).dtype())) = type.inc_ref();
  }
  torch = parts;
}

}  // namespace

std::optional<plain_array> read_plain_tensor(nb::handle x, use how) {
  if (!x.type().is(torch.tensor) || !is_eager()) return {};
  try {
    return read_tensor(x, how);
  } catch (const nb::python_error& problem) {
    // A sparse or nested tensor has no storage, shape or strides.
    if (!problem.matches(PyExc_RuntimeError)) throw;
    return {};
  }
}

nb::object empty_tensor(const integer_list& shape, dtype type, nb::handle gpu) {
  const nb::handle own = torch.types.at(static_cast<std::size_t>(type));
  if (!own.is_valid() || !(gpu.is_none() || ask(torch.current_gpu).equal(gpu))) return nb::none();
  try {
    return ask(gpu.is_none() ? torch.empty_on_cpu : torch.empty_on_gpu, to_python(shape),
               to_python(dense_strides(shape)), own);
  } catch (const nb::python_error& problem) {
    if (!problem.matches(PyExc_RuntimeError)) throw;
    return nb::none();
  }
}

void* start_of_tensor(nb::handle tensor) {
  return pointer_from<void>(call_method(tensor, names.data_ptr));
}

void bind_torch(nb::module_& module) {
  const auto name = [](const char* text) { return nb::handle{PyUnicode_InternFromString(text)}; };
  names = {name("_current_level"), name("data_ptr"),       name("dtype"),
           name("get_device"),     name("is_conj"),        name("is_cpu"),
           name("is_cuda"),        name("is_inference"),   name("is_neg"),
           name("nbytes"),         name("requires_grad"),  name("shape"),
           name("stride"),         name("untyped_storage")};
  module.def("set_torch", set_torch);
  module.def("torch_is_eager", [] { return torch.tensor.is_valid() && is_eager(); });
  module.def("empty_bytes_of_torch",
             [](index_t size, nb::handle gpu) { return empty_tensor({size}, dtype::uint8, gpu); });
}

}  // namespace stridewise::python
