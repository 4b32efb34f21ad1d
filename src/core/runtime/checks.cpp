#include "core/runtime/checks.hpp"

#include "core/layout/queries.hpp"
#include "core/runtime/overlap.hpp"

namespace stridewise::detail {
namespace {

std::string tuple(const index_t* values, int count, std::string (*spell)(index_t)) {
  std::string text = "(";
  for (int i = 0; i < count; ++i) text += message(i == 0 ? "" : ", ", spell(values[i]));
  return text + (count == 1 ? ",)" : ")");
}

std::string shape(const any_const_view& view) { return describe_shape(layout_of(view)); }

std::string strides(const any_const_view& view) { return describe_strides(layout_of(view)); }

}  // namespace

std::string describe(element_format format) {
  return format.dtype() == dtype::opaque ? message("opaque of ", format.size(), " bytes")
                                         : message(name_of(format.dtype()));
}

std::string describe_shape(const any_layout& layout) {
  // An extent below 0 is a symbol of an `array_spec`.
  return tuple(layout.extents, layout.rank, [](index_t n) { return n < 0 ? "?" : message(n); });
}

std::string describe_strides(const any_layout& layout) {
  return tuple(layout.strides, layout.rank, [](index_t n) { return message(n); });
}

void checker::same_shape(const argument& checked, const argument& model) const {
  same_leading_shape(checked, model);
  same_leading_shape(model, checked);
}

void checker::result_shape(const argument& checked, const array_spec& result) const {
  same_shape(checked, {"the result", {layout_of(result), result.format()}});
}

void checker::same_leading_shape(const argument& checked, const argument& model) const {
  if (!begins_with(layout_of(checked.view), layout_of(model.view))) {
    refuse(checked.name, " has shape ", shape(checked.view), " but ", model.name, " has ",
           shape(model.view));
  }
}

void checker::same_format(const argument& checked, const argument& model) const {
  if (checked.view.format() != model.view.format()) {
    refuse_type(checked, " but ", model.name, " has ", describe(model.view.format()));
  }
}

reach checker::locate(const argument& checked) const {
  const auto& [name, view] = checked;
  if (view.empty()) return reach::direct;
  if (layout_of(view).origin.base == nullptr) refuse(name, " is null but has shape ", shape(view));
  if (!fits_address_space(view)) {
    refuse(name, " has shape ", shape(view), " and byte strides ", strides(view),
           ", which hold or span more than 2^60 bytes");
  }
  const reach found = device_->reach_of(layout_of(view).origin);
  if (found == reach::none && view.memory() == device_->memory() &&
      view.memory() == memory_kind::opencl) {
    refuse(name, " is a buffer of another OpenCL context than the queue's, on ",
           device_->device().id(), "; use a queue of the buffer's context");
  }
  if (found == reach::none) {
    refuse(name, " is in another device's memory, which ", device_->device().id(),
           " cannot reach; use a queue on that device");
  }
  return found;
}

void checker::input(const argument& checked) const {
  if (locate(checked) != reach::direct) {
    refuse(checked.name, " is in host memory, which ", device_->device().id(),
           " cannot reach; copy it to an array on that device");
  }
  if (!checked.view.empty() && !device_->can_read(layout_of(checked.view).origin)) {
    refuse(checked.name,
           " is in a CL_MEM_WRITE_ONLY buffer, but the call may read even its "
           "outputs; create the buffer as CL_MEM_READ_WRITE");
  }
}

void checker::writable(const argument& checked) const {
  if (overlaps_itself(checked.view)) {
    refuse(checked.name, " is written, but with shape ", shape(checked.view), " and byte strides ",
           strides(checked.view), " its elements of ", checked.view.element_size(),
           " bytes overlap");
  }
}

void checker::output(const argument& checked) const {
  input(checked);
  writable(checked);
}

void checker::disjoint(const argument& a, const argument& b) const {
  if (overlap(a.view, b.view)) refuse(a.name, " and ", b.name, " are both written, but overlap");
}

}  // namespace stridewise::detail
