#pragma once

#include "core/fault.hpp"
#include "opencl/arguments.hpp"
#include "opencl/context.hpp"

#include <bit>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace stridewise::detail::opencl {

/// One of the library's kernels, before the size of its groups is known.
struct kernel_recipe {
  std::string_view file;
  const char* name;
  std::string defines{};
  index_t items = 1;  ///< For each work-item: a power of two.
  /// At least the local memory that it takes for each work-item, and for the group besides.
  index_t local_bytes_each = 0;
  index_t local_bytes_once = 0;
  bool is_large = false;   ///< Unrolling it for a CPU takes too long.
  bool is_serial = false;  ///< A group is one work-item.
};

/// For work in which no group has more than one tile.
inline kernel_recipe for_one_tile(kernel_recipe recipe) {
  if (!recipe.is_serial) recipe.defines += " -DONE_TILE";
  return recipe;
}

/// At least the local memory that a work-item's `items` take in a padded tile.
constexpr index_t padded_bytes(index_t items, index_t slot_size) { return (items + 1) * slot_size; }

/// What a work-item takes of a `team_storage`.
constexpr index_t team_bytes(index_t value_size) { return 2 * value_size; }

constexpr index_t power_at_most(index_t count) {
  return static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(count)));
}

/// Both are powers of two.
struct group_shape {
  index_t size;
  index_t items;

  index_t tile() const { return size * items; }
};

struct built_kernel : group_shape {
  owned<cl_kernel> handle;
};

/// A command queue, with the kernels and the small buffer that its jobs use.
class stream {
 public:
  stream(context& owner, owned<cl_command_queue> queue);

  cl_command_queue queue() const { return queue_.get(); }
  const device_facts& device() const { return owner_->device(); }

  /// The recipe for a kernel that can also run as a plain loop, in a group of one work-item with
  /// one item. That is the faster on a CPU.
  kernel_recipe serial_if_faster(kernel_recipe recipe) const;
  /// The largest groups that the device's limits allow. Throws `limit_error` if there are none.
  group_shape largest_shape(const kernel_recipe& recipe) const;
  /// Built for the largest groups that its own limits allow too.
  const built_kernel& kernel(const kernel_recipe& recipe);
  /// Whether the kernel's groups are `large_enough`. It is built only if the largest would be.
  template <class Predicate>
  bool suits(const kernel_recipe& recipe, Predicate large_enough) {
    return large_enough(largest_shape(recipe)) && large_enough(kernel(recipe));
  }

  /// An `address` becomes two arguments: its buffer, which may be null, and its offset.
  template <class... Arguments>
  void launch(const built_kernel& kernel, index_t groups, const Arguments&... arguments) {
    cl_uint position = 0;
    (set(kernel, position, arguments), ...);
    enqueue(kernel, groups);
  }

  /// Holds a `notes`.
  cl_mem notes_buffer() const { return notes_.get(); }
  /// Queues a write of a few bytes, which it has read on return. `to` is aligned to 128 bytes, and
  /// has room up to the next power of two or multiple of 128.
  void write(address to, std::span<const std::byte> bytes);
  address in_notes(index_t offset) const {
    return address_of(notes_.get(), memory_kind::opencl) + offset;
  }

  /// The argument for a kernel that may record a fault of this kind.
  cl_int expect_fault(fault::cause kind);
  fault take_fault();

 private:
  template <class T>
  static void set(const built_kernel& kernel, cl_uint& position, const T& value) {
    if constexpr (std::is_same_v<T, address>) {
      set(kernel, position, buffer_of(value));
      set(kernel, position, value.offset);
    } else {
      // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
      check(cl().clSetKernelArg(kernel.handle.get(), position++, sizeof(T),
                                static_cast<const void*>(&value)),
            "passing an argument");
    }
  }

  void enqueue(const built_kernel& kernel, index_t groups);
  void clear_fault();

  context* owner_;
  owned<cl_command_queue> queue_;
  owned<cl_mem> notes_;
  std::map<std::string, built_kernel> kernels_;
  bool may_have_fault_ = false;
};

}  // namespace stridewise::detail::opencl
