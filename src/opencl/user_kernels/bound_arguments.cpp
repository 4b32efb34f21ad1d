#include "opencl/user_kernels/bound_arguments.hpp"

#include "core/runtime/checks.hpp"

#include <stridewise/detail/launch.hpp>
#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <variant>

namespace stridewise::detail::opencl {
namespace {

using role = parameter::role;

/// As it stands in the source.
std::string declaration(const parameter& declared) {
  const std::string type = message(declared.read_only ? "const " : "", declared.type);
  switch (declared.takes) {
    case role::view:
      return message("SW_VIEW(", type, ", ", declared.rank, ", ", declared.name, ")");
    case role::pointer: return message(type, "* ", declared.name);
    case role::local_pointer: return message("__local ", type, "* ", declared.name);
    default: return message(declared.type, " ", declared.name);
  }
}

std::string names(std::span<const parameter> parameters) {
  std::string text;
  for (const parameter& each : parameters) text += message(text.empty() ? "" : ", ", each.name);
  return text;
}

/// An integer type may carry the bits of anything that the language has no arithmetic for.
bool suits(element_format given, const std::string& type) {
  const std::optional<element_format> wanted = format_of_type(type);
  if (!wanted || given == *wanted) return true;
  if (given.size() != wanted->size()) return false;
  if (given.dtype() == dtype::opaque || wanted->dtype() == dtype::opaque) return true;
  const number_kind kind = kind_of(given.dtype());
  const bool is_floating = kind == number_kind::real || kind == number_kind::complex;
  return is_integer(wanted->dtype()) && (!is_floating || given.size() == 2);
}

bool is_byte(const std::string& type) { return type == "char" || type == "uchar"; }

/// Whether a pointer to the buffer says all there is to say of where the elements lie.
bool is_flat(const any_const_view& view) {
  if (view.empty()) return true;
  index_t stride = view.element_size();
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    if (view.extent(axis) > 1 && view.byte_stride(axis) != stride) return false;
    stride *= view.extent(axis);
  }
  return layout_of(view).origin.offset == 0;
}

/// The members of an `sw_layoutN`.
std::vector<index_t> packed(const any_layout& layout) {
  std::vector<index_t> members{layout.origin.offset};
  members.insert(members.end(), layout.extents, layout.extents + layout.rank);
  members.insert(members.end(), layout.strides, layout.strides + layout.rank);
  return members;
}

}  // namespace

bound_arguments::bound_arguments(const queue& q, const signature& kernel,
                                 std::span<const kernel_argument> arguments,
                                 std::span<const index_t> range)
    : queue_(q),
      kernel_name_(kernel.name),
      parameters_(std::span{kernel.parameters}.subspan(range.empty() ? 0 : 1)) {
  if (arguments.size() != parameters_.size()) {
    refuse("launch: kernel ", kernel_name_, " takes ", parameters_.size(),
           parameters_.size() == 1 ? " argument (" : " arguments (", names(parameters_),
           ") but was given ", arguments.size());
  }
  if (!range.empty()) push(0, range.data(), range.size_bytes());
  for (int position = 1; const kernel_argument& each : arguments) {
    std::visit([&](const auto& given) { bind(position, given); }, each);
    ++position;
  }
}

index_t bound_arguments::bytes() const {
  std::size_t total = 0;
  for (const slot& each : slots_) total += each.bytes.empty() ? sizeof(cl_mem) : each.size;
  return static_cast<index_t>(total);
}

void bound_arguments::set_on(cl_kernel handle) const {
  for (cl_uint index = 0; const auto& [position, size, bytes] : slots_) {
    const cl_int status =
        cl().clSetKernelArg(handle, index++, size, bytes.empty() ? nullptr : bytes.data());
    // Only the driver knows the size of a user's own type.
    if (status == CL_INVALID_ARG_SIZE && position > 0) {
      refuse_as(position, message("a value of ", size, " bytes"), ", which has another size");
    }
    check(status, "setting a kernel's argument");
  }
}

void bound_arguments::bind(int position, const plain_value& value) {
  if (wanted(position).takes != role::value || !suits(value.format, wanted(position).type)) {
    refuse_as(position, message("a value of type ", describe(value.format)));
  }
  push(position, value.bytes, value.format.size());
}

void bound_arguments::bind(int position, cl_mem buffer) {
  const role takes = wanted(position).takes;
  if (takes != role::pointer && takes != role::image) {
    refuse_as(position, "a cl_mem", takes == role::view ? "; opencl::view_of makes a view" : "");
  }
  if (buffer != nullptr) {
    check_launch_argument(queue_, position, address_of(buffer, memory_kind::opencl));
  }
  const bool is_image = buffer != nullptr && !is_buffer(buffer);
  if (is_image != (takes == role::image)) {
    refuse_as(position, is_image ? "an image" : "a buffer or null");
  }
  push(position, buffer);
}

void bound_arguments::bind(int position, stridewise::opencl::local_memory memory) {
  if (wanted(position).takes != role::local_pointer) refuse_as(position, "local memory");
  require(memory.bytes >= 0, "launch: argument ", position, " is local memory of ", memory.bytes,
          " bytes, but must not be negative");
  // Drivers refuse a size of 0.
  const index_t bytes = std::max<index_t>(memory.bytes, 1);
  local_memory_bytes_ += std::min(bytes, INT64_MAX - local_memory_bytes_);
  slots_.push_back({position, static_cast<std::size_t>(bytes), {}});
}

void bound_arguments::bind_view(int position, const any_const_view& view, bool read_only) {
  const parameter& declared = wanted(position);
  if (declared.takes != role::view && declared.takes != role::pointer) {
    refuse_as(position, "a view");
  }
  if (read_only && !declared.read_only) refuse_as(position, "a view of const elements");
  if (!is_byte(declared.type) && !suits(view.format(), declared.type)) {
    refuse_as(position, message("a view of ", describe(view.format())));
  }
  if (declared.takes == role::view && view.rank() != declared.rank) {
    refuse_as(position, message("a view of rank ", view.rank()));
  }
  const any_layout& layout = layout_of(view);
  if (!view.empty()) check_launch_argument(queue_, position, layout.origin);
  if (declared.takes == role::pointer && !is_flat(view)) {
    refuse_as(position,
              message("a view with byte offset ", layout.origin.offset, " and byte strides ",
                      describe_strides(layout)),
              "; declare it with SW_VIEW");
  }

  push(position, view.empty() ? nullptr : buffer_of(layout.origin));
  if (declared.takes == role::view) {
    const std::vector<index_t> members = packed(layout);
    push(position, members.data(), std::span{members}.size_bytes());
  }
}

void bound_arguments::push(int position, const void* bytes, std::size_t size) {
  slots_.push_back({position, size, {static_cast<const char*>(bytes), size}});
}

void bound_arguments::push(int position, cl_mem buffer) {
  push(position, static_cast<const void*>(&buffer), sizeof(cl_mem));
}

void bound_arguments::refuse_as(int position, const std::string& given, const char* advice) const {
  refuse("launch: argument ", position, " is ", given, ", but kernel ", kernel_name_, " takes ",
         declaration(wanted(position)), advice);
}

}  // namespace stridewise::detail::opencl
