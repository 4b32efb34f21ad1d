#include "opencl/user_kernels/launch.hpp"

#include "core/host/heap.hpp"
#include "core/jobs/arithmetic.hpp"
#include "opencl/backend.hpp"
#include "opencl/user_kernels/bound_arguments.hpp"
#include "opencl/user_kernels/program.hpp"

#include <stridewise/detail/launch.hpp>
#include <stridewise/detail/require.hpp>
#include <stridewise/opencl/launch.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace stridewise::detail::opencl {
namespace {

constexpr index_t folded_group_size = 256;
/// It leaves room to round a folded range up.
constexpr index_t largest_folded_size = index_t{1} << 62;

std::string times(std::span<const index_t> factors) {
  std::string text;
  for (const index_t factor : factors) text += message(text.empty() ? "" : " x ", factor);
  return text;
}

void check_queue(const queue& q, const user_kernel& kernel) {
  require(context_of("launch", q).get() == &kernel.program->owner(), "launch: kernel ",
          kernel.declared.name,
          " was built for another OpenCL context or device than the queue's, on ", q.device().id(),
          "; build its program with this queue");
}

/// Gives `range` the kernel's `reqd_work_group_size`, if it has one.
nd_range with_required_group(const nd_range& range, const signature& kernel) {
  if (kernel.required_group[0] == 0) return range;
  std::vector<index_t> required(kernel.required_group.rbegin(), kernel.required_group.rend());
  while (std::ssize(required) > range.rank() && required[0] == 1) required.erase(required.begin());
  while (std::ssize(required) < range.rank()) required.insert(required.begin(), 1);

  const auto refuse_range = [&](const auto&... given) {
    refuse("launch: ", given..., " does not match kernel ", kernel.name,
           "'s reqd_work_group_size, a group of ", times(required));
  };
  if (std::ssize(required) != range.rank()) refuse_range("a range of rank ", range.rank());
  if (!range.group().empty() && range.group() != required) {
    refuse_range("a group of ", times(range.group()));
  }
  return {range.global(), required};
}

std::vector<std::size_t> x_first(const std::vector<index_t>& extents) {
  return {extents.rbegin(), extents.rend()};
}

void start(queue& q, user_kernel& kernel, const nd_range& asked, const bound_arguments& arguments) {
  const nd_range range = check_launch(
      q,
      with_required_group(asked, kernel.declared).with_local_memory(arguments.local_memory_bytes()),
      kernel.limits);
  if (arguments.bytes() > kernel.max_argument_bytes) {
    throw limit_error(message("launch: arguments of ", arguments.bytes(),
                              " bytes exceed CL_DEVICE_MAX_PARAMETER_SIZE ",
                              kernel.max_argument_bytes, " on ", q.device().id()));
  }

  cl_command_queue native = stridewise::opencl::native(q);
  const std::scoped_lock lock{kernel.arguments_mutex};
  arguments.set_on(kernel.handle.get());
  if (range.empty()) return;
  check(cl().clEnqueueNDRangeKernel(native, kernel.handle.get(), range.rank(), nullptr,
                                    x_first(range.global()).data(), x_first(range.group()).data(),
                                    0, nullptr, nullptr),
        "starting a kernel");
  check_begun(cl().clFlush(native), "starting a kernel");
}

/// A range's own local memory is the last argument.
std::vector<kernel_argument> with_local_memory(std::vector<kernel_argument> all,
                                               const nd_range& range, const signature& kernel) {
  if (const index_t bytes = range.local_memory_bytes(); bytes > 0) {
    const std::vector<parameter>& parameters = kernel.parameters;
    require(
        parameters.size() > all.size() && parameters.back().takes == parameter::role::local_pointer,
        "launch: the range has ", bytes, " bytes of local memory, so kernel ", kernel.name,
        " must end with a __local pointer that is given no argument");
    all.emplace_back(stridewise::opencl::local_memory{bytes});
  }
  return all;
}

void check_range_parameter(const signature& kernel, int rank) {
  require(1 <= rank && rank <= max_rank, "launch_folded: there are ", rank,
          " extents, but there must be 1 to ", int{max_rank});
  const parameter* first = kernel.parameters.empty() ? nullptr : kernel.parameters.data();
  if (first && first->takes == parameter::role::value && rank_of_range(first->type) == rank) return;
  refuse("launch_folded: for a range of rank ", rank, ", the first parameter of kernel ",
         kernel.name, " must be an sw_range", rank,
         first ? message(", but it is ", first->name, ", of type ", first->type) : "");
}

index_t count_indices(std::span<const index_t> extents) {
  const index_t least = std::ranges::min(extents);
  require(least >= 0, "launch_folded: an extent is ", least, " but must not be negative");
  if (least == 0) return 0;
  index_t count = 1;
  for (const index_t extent : extents) {
    if (extent > largest_folded_size / count) {
      throw limit_error(message("launch_folded: a range of ", times(extents), " exceeds 2^62"));
    }
    count *= extent;
  }
  return count;
}

index_t group_to_fold_into(const user_kernel& kernel, const device_limits& limits) {
  if (const index_t required = kernel.declared.required_group[0]; required != 0) return required;
  return std::min({folded_group_size, kernel.limits.max_group_size, limits.max_group_size,
                   limits.max_group_extent[0]});
}

}  // namespace

nd_range folded(index_t size, index_t group, const device_limits& limits) {
  // Whatever their `size_t`, some drivers count the work-items along a dimension in 32 bits.
  const index_t widest = std::min(limits.max_group_count[0], INT32_MAX / group);
  const index_t groups = divide_up(size, group);
  const index_t rows = std::max<index_t>(divide_up(groups, widest), 1);
  return {{rows, divide_up(groups, rows) * group}, {1, group}};
}

void launch(queue& q, user_kernel& kernel, const nd_range& range,
            std::initializer_list<kernel_argument> arguments) {
  check_queue(q, kernel);
  guarding_heap("launch", [&] {
    const std::vector<kernel_argument> all = with_local_memory(arguments, range, kernel.declared);
    start(q, kernel, range, {q, kernel.declared, all, {}});
  });
}

void launch_folded(queue& q, user_kernel& kernel, const integers& extents,
                   std::initializer_list<kernel_argument> arguments) {
  check_queue(q, kernel);
  check_range_parameter(kernel.declared, extents.size());
  const std::span<const index_t> range{extents.data(), static_cast<std::size_t>(extents.size())};
  const device_limits& limits = limits_of(q);
  guarding_heap("launch_folded", [&] {
    start(q, kernel, folded(count_indices(range), group_to_fold_into(kernel, limits), limits),
          {q, kernel.declared, arguments, range});
  });
}

}  // namespace stridewise::detail::opencl
