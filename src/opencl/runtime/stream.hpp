#pragma once

#include "core/host/heap.hpp"
#include "core/jobs/fault.hpp"
#include "opencl/arguments.hpp"
#include "opencl/compile/kernel_variant.hpp"
#include "opencl/runtime/command_list.hpp"
#include "opencl/runtime/context.hpp"

#include <map>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace stridewise::detail::opencl {

struct built_kernel : group_shape {
  owned<cl_kernel> handle;
};

/// A command queue, with the kernels and the small buffer that its jobs use.
class stream {
 public:
  stream(context& owner, owned<cl_command_queue> queue);

  cl_command_queue queue() const { return queue_.get(); }
  const device_facts& device() const { return owner_->device(); }

  /// The variant for a kernel that can also run as a plain loop, in a group of one work-item.
  /// That is the faster on a CPU.
  kernel_variant serial_if_faster(kernel_variant variant) const;
  /// The largest groups that the device's limits allow. Throws `limit_error` if there are none.
  group_shape largest_shape(const kernel_variant& variant) const;
  /// Built for the largest groups that its own limits allow too.
  const built_kernel& kernel(const kernel_variant& variant);
  /// Whether the kernel's groups are `large_enough`. It is built only if the largest would be.
  template <class Predicate>
  bool suits(const kernel_variant& variant, Predicate large_enough) {
    return large_enough(largest_shape(variant)) && large_enough(kernel(variant));
  }

  /// Queues the launches and writes of `plan` once it has returned, so that none has begun if it
  /// cannot build a kernel or have memory. Within another plan, they become part of that one.
  template <class Plan>
  void queue_together(const Plan& plan) {
    if (is_planning_) return plan();
    commands_.clear();
    is_planning_ = true;
    try {
      guarding_heap("OpenCL", plan);
    } catch (...) {
      is_planning_ = false;
      throw;
    }
    is_planning_ = false;
    commands_.submit(queue());
  }

  /// Adds a kernel to the plan. An `address` becomes two arguments: its buffer, which may be null,
  /// and its offset. Throws `limit_error` for too many groups.
  template <class... Arguments>
  void launch(const built_kernel& kernel, index_t groups, const Arguments&... arguments) {
    static_assert((argument_bytes<Arguments> + ...) <= least_argument_bytes);
    cl_uint position = 0;
    (set(kernel, position, arguments), ...);
    start(kernel, groups);
  }

  /// Holds a `notes`.
  cl_mem notes_buffer() const { return notes_.get(); }
  /// Adds a `command_list::write` at `offset` in the notes to the plan, and returns that place.
  /// Nothing else is written this way: NVIDIA's driver misplaces a fill 8 GiB into a buffer.
  address write_note(index_t offset, std::span<const std::byte> bytes);
  /// Clears `notes::has_bad_offset` for the plan's next kernels, and returns its place.
  address clear_bad_offset();

  /// The argument for a kernel that may record a fault of this kind.
  possible_fault expect_fault(fault::cause kind, const call_name& call);
  fault_report take_fault();

 private:
  /// With the most padding that a driver could add.
  template <class T>
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  static constexpr index_t argument_bytes = (sizeof(T) + 7) / 8 * 8;

  template <class T>
  void set(const built_kernel& kernel, cl_uint& position, const T& value) {
    if constexpr (std::is_same_v<T, address>) {
      set(kernel, position, buffer_of(value));
      set(kernel, position, value.offset);
    } else {
      commands_.set_argument(kernel.handle.get(), position++, std::as_bytes(std::span{&value, 1}));
    }
  }

  built_kernel build(const kernel_variant& variant);
  void start(const built_kernel& kernel, index_t groups);
  cl_int clear_fault();

  context* owner_;
  owned<cl_command_queue> queue_;
  owned<cl_mem> notes_;
  std::map<std::pair<std::string_view, macros>, built_kernel> kernels_;
  command_list commands_;
  bool is_planning_ = false;
  bool may_have_fault_ = false;
};

}  // namespace stridewise::detail::opencl
