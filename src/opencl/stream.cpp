#include "opencl/stream.hpp"

#include "opencl/sources.hpp"
#include "opencl/tuning.hpp"

#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <utility>

namespace stridewise::detail::opencl {
namespace {

/// What alignment and the end of a tile may add to a kernel's local memory.
constexpr index_t local_slack = 128;

[[noreturn]] void refuse_kernel(const kernel_recipe& recipe, const device_facts& device) {
  throw limit_error(message("the kernel ", recipe.name, " does not fit ", device.name,
                            ", whose local_memory_bytes is ", device.limits.local_memory_bytes));
}

int log2(index_t power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

}  // namespace

stream::stream(context& owner, owned<cl_command_queue> queue)
    : owner_(&owner), queue_(std::move(queue)), notes_(owner.create_buffer(sizeof(notes))) {
  if (!notes_)
    throw out_of_memory(
        message("queue: cannot allocate ", sizeof(notes), " bytes on ", device().name));
  clear_fault();
}

kernel_recipe stream::serial_if_faster(kernel_recipe recipe) const {
  recipe.is_large = true;
  recipe.is_serial = !device().has_fast_local_memory && !device().is_gpu;
  return recipe;
}

group_shape stream::largest_shape(const kernel_recipe& recipe) const {
  if (recipe.is_serial) return {1, 1};
  const device_limits& limits = device().limits;
  const index_t room = limits.local_memory_bytes - recipe.local_bytes_once - local_slack;
  const index_t most = std::min({largest_group, limits.max_group_size, limits.max_group_extent[0],
                                 room / std::max<index_t>(recipe.local_bytes_each, 1)});
  if (most < 1) refuse_kernel(recipe, device());
  return {power_at_most(most), recipe.items};
}

const built_kernel& stream::kernel(const kernel_recipe& recipe) {
  std::string key = message(recipe.name, recipe.defines);
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;

  const std::string source =
      with_embedded_files(recipe.file, message("#include \"opencl/kernels/", recipe.file, "\""));
  const bool rolled = recipe.is_large && device().is_cpu && !recipe.is_serial;
  for (group_shape shape = largest_shape(recipe); shape.size > 0; shape.size /= 2) {
    const std::string options =
        message("-cl-std=CL1.2 -w -DGROUP_BITS=", log2(shape.size),
                " -DITEM_BITS=", log2(shape.items), rolled ? " -DROLLED" : "", recipe.defines);
    cl_program program = nullptr;
    try {
      program = owner_->program(source, options);
    } catch (const argument_error& failure) {
      throw device_error(
          message(device().name, " cannot build ", recipe.file, ": ", failure.what()));
    }
    owned<cl_kernel> made = create("loading a kernel", cl().clCreateKernel, program, recipe.name);
    const auto limit = [&]<class T>(cl_kernel_work_group_info name, T) {
      return static_cast<index_t>(
          ask<T>(cl().clGetKernelWorkGroupInfo, made.get(), device().id, name));
    };
    if (shape.size <= limit(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}) &&
        limit(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{}) <= device().limits.local_memory_bytes) {
      return kernels_[std::move(key)] = {shape, std::move(made)};
    }
  }
  refuse_kernel(recipe, device());
}

void stream::enqueue(const built_kernel& kernel, index_t groups) {
  const auto group = static_cast<std::size_t>(kernel.size);
  const std::size_t global = group * static_cast<std::size_t>(groups);
  check(cl().clEnqueueNDRangeKernel(queue(), kernel.handle.get(), 1, nullptr, &global, &group, 0,
                                    nullptr, nullptr),
        "starting a kernel");
  check(cl().clFlush(queue()), "starting a kernel");
}

void stream::write(address to, std::span<const std::byte> bytes) {
  // Only a fill takes its bytes at once without waiting for the queue.
  std::array<std::byte, 128> pattern{};
  for (std::size_t done = 0; done < bytes.size(); done += pattern.size()) {
    const std::size_t count = std::min(bytes.size() - done, pattern.size());
    std::ranges::copy(bytes.subspan(done, count), pattern.begin());
    const std::size_t size = std::bit_ceil(count);
    check(cl().clEnqueueFillBuffer(queue(), buffer_of(to), pattern.data(), size, to.offset + done,
                                   size, 0, nullptr, nullptr),
          "passing an argument");
  }
}

void stream::clear_fault() {
  const cl_int none = fault::none;
  write(in_notes(offsetof(notes, fault)), std::as_bytes(std::span{&none, 1}));
}

cl_int stream::expect_fault(fault::cause kind) {
  may_have_fault_ = true;
  return kind;
}

fault stream::take_fault() {
  if (!std::exchange(may_have_fault_, false)) return {};
  fault_note found{};
  check(cl().clEnqueueReadBuffer(queue(), notes_buffer(), CL_TRUE, offsetof(notes, fault),
                                 sizeof(found), &found, 0, nullptr, nullptr),
        "running queued work");
  if (found.kind != fault::none) clear_fault();
  return {static_cast<fault::cause>(found.kind),
          found.is_signed != 0,
          found.value,
          found.extent,
          found.position,
          found.previous};
}

}  // namespace stridewise::detail::opencl
