#include "opencl/runtime/stream.hpp"

#include "core/numbers/conversion.hpp"
#include "opencl/tuning.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace stridewise::detail::opencl {
namespace {

/// What alignment and the end of a tile may add to a kernel's local memory.
constexpr index_t local_slack = 128;

[[noreturn]] void refuse_kernel(const kernel_variant& variant, const device_facts& device) {
  throw limit_error(message("the kernel ", variant.name, " does not fit ", device.name,
                            ", whose local_memory_bytes is ", device.limits.local_memory_bytes));
}

}  // namespace

stream::stream(context& owner, owned<cl_command_queue> queue)
    : owner_(&owner), queue_(std::move(queue)), notes_(owner.create_buffer(sizeof(notes))) {
  if (!notes_)
    throw out_of_memory(
        message("queue: cannot allocate ", sizeof(notes), " bytes on ", device().name));
  check(clear_fault(), "creating a queue");
}

kernel_variant stream::serial_if_faster(kernel_variant variant) const {
  variant.is_large = true;
  variant.is_serial = !device().has_fast_local_memory && !device().is_gpu;
  return variant;
}

group_shape stream::largest_shape(const kernel_variant& variant) const {
  if (variant.is_serial) return {1, variant.serial_items};
  const device_limits& limits = device().limits;
  const index_t room = limits.local_memory_bytes - variant.local_bytes_once - local_slack;
  const index_t most = std::min({largest_group, limits.max_group_size, limits.max_group_extent[0],
                                 room / std::max<index_t>(variant.local_bytes_each, 1)});
  if (most < 1) refuse_kernel(variant, device());
  return {power_at_most(most), variant.items};
}

const built_kernel& stream::kernel(const kernel_variant& variant) {
  const std::pair key{std::string_view{variant.name}, variant.defines};
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  return guarding_heap("OpenCL", [&] { return kernels_.emplace(key, build(variant)).first; })
      ->second;
}

built_kernel stream::build(const kernel_variant& variant) {
  const bool rolled = variant.is_large && device().is_cpu && !variant.is_serial;
  for (group_shape shape = largest_shape(variant); shape.size > 0; shape.size /= 2) {
    const std::string options =
        message("-cl-std=CL1.2 -w -D GROUP_BITS=", bits_for(shape.size),
                " -D ITEM_BITS=", bits_for(shape.items), rolled ? " -D ROLLED" : "",
                variant.is_serial ? " -D SERIAL" : "", variant.defines.options());
    cl_program program = nullptr;
    try {
      program = owner_->library_program(variant.file, options).handle.get();
    } catch (const argument_error& failure) {
      throw device_error(
          message(device().name, " cannot build ", variant.file, ": ", failure.what()));
    }
    owned<cl_kernel> made = create("loading a kernel", cl().clCreateKernel, program, variant.name);
    const auto limit = [&]<class T>(cl_kernel_work_group_info name, T) {
      return static_cast<index_t>(
          ask<T>(cl().clGetKernelWorkGroupInfo, made.get(), device().id, name));
    };
    if (shape.size <= limit(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}) &&
        limit(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{}) <= device().limits.local_memory_bytes) {
      return {shape, std::move(made)};
    }
  }
  refuse_kernel(variant, device());
}

void stream::start(const built_kernel& kernel, index_t groups) {
  const index_t most = std::min<index_t>(INT32_MAX, device().max_work_items / kernel.size);
  if (groups > most) {
    throw limit_error(message("the call needs ", groups, " work-groups of ", kernel.size,
                              ", but a kernel on ", device().name, " takes ", most));
  }
  commands_.start(kernel.handle.get(), groups, kernel.size);
}

address stream::write_note(index_t offset, std::span<const std::byte> bytes) {
  const address place = address_of(notes_buffer(), memory_kind::opencl) + offset;
  commands_.write(place, bytes);
  return place;
}

address stream::clear_bad_offset() {
  const cl_int zero = 0;
  return write_note(offsetof(notes, has_bad_offset), std::as_bytes(std::span{&zero, 1}));
}

cl_int stream::clear_fault() {
  const cl_int none = fault::none;
  return cl().clEnqueueFillBuffer(queue(), notes_buffer(), &none, sizeof(none),
                                  offsetof(notes, fault), sizeof(none), 0, nullptr, nullptr);
}

possible_fault stream::expect_fault(fault::cause kind, const call_name& call) {
  may_have_fault_ = true;
  return {kind, with_bits_of<call_note>(call)};
}

fault_report stream::take_fault() {
  if (!may_have_fault_) return {};
  fault_note found{};
  check_begun(cl().clEnqueueReadBuffer(queue(), notes_buffer(), CL_TRUE, offsetof(notes, fault),
                                       sizeof(found), &found, 0, nullptr, nullptr),
              "running queued work");
  if (found.kind != fault::none) check_begun(clear_fault(), "running queued work");
  may_have_fault_ = false;
  return {{static_cast<fault::cause>(found.kind), found.is_signed != 0, found.value, found.extent,
           found.position, found.previous},
          with_bits_of<call_name>(found.call)};
}

}  // namespace stridewise::detail::opencl
