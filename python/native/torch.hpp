// PyTorch's commonest tensors are read and made here, since the Python code that handles all the
// others takes longer than a small call on a GPU. Nothing here refuses a tensor: whatever is in
// doubt is left to that code.

#pragma once

#include "view.hpp"

#include <optional>

namespace stridewise::python {

/// Absent unless `x` is a `torch.Tensor` that holds plain numbers as they are and may be so used,
/// and nothing traces, transforms or differentiates it.
std::optional<plain_array> read_plain_tensor(nb::handle x, use how);

/// A new, dense tensor, which no mode of PyTorch's sees being made. None if `gpu` is not the
/// current device, or on any failure.
nb::object empty_tensor(const integer_list& shape, dtype type, nb::handle gpu);
void* start_of_tensor(nb::handle tensor);

}  // namespace stridewise::python
