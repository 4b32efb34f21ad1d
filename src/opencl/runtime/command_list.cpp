#include "opencl/runtime/command_list.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace stridewise::detail::opencl {

void command_list::set_argument(cl_kernel kernel, cl_uint position,
                                std::span<const std::byte> value) {
  commands_.emplace_back(argument{kernel, position, keep(value, value.size())});
}

void command_list::start(cl_kernel kernel, std::size_t groups, std::size_t group_size) {
  commands_.emplace_back(kernel_start{kernel, groups * group_size, group_size});
}

void command_list::write(address to, std::span<const std::byte> bytes) {
  for (std::size_t done = 0; done < bytes.size(); done += longest_write) {
    const auto part = bytes.subspan(done, std::min(bytes.size() - done, longest_write));
    commands_.emplace_back(
        small_write{to + static_cast<index_t>(done), keep(part, std::bit_ceil(part.size()))});
  }
}

void command_list::submit(cl_command_queue queue) const {
  constexpr const char* doing = "starting a kernel";
  bool has_begun = false;
  for (const auto& command : commands_) {
    const cl_int status = std::visit([&](const auto& own) { return issue(queue, own); }, command);
    has_begun ? check_begun(status, doing) : check(status, doing);
    if (std::holds_alternative<kernel_start>(command)) {
      has_begun = true;
      check_begun(cl().clFlush(queue), doing);
    }
  }
}

void command_list::clear() {
  commands_.clear();
  words_.clear();
}

command_list::kept_bytes command_list::keep(std::span<const std::byte> bytes, std::size_t size) {
  const std::size_t first = words_.size();
  words_.resize(first + (size + sizeof(cl_ulong) - 1) / sizeof(cl_ulong));
  std::memcpy(&words_[first], bytes.data(), bytes.size());
  return {first, size};
}

cl_int command_list::issue(cl_command_queue /*queue*/, const argument& command) const {
  return cl().clSetKernelArg(command.kernel, command.position, command.value.size,
                             &words_[command.value.first_word]);
}

cl_int command_list::issue(cl_command_queue queue, const kernel_start& command) const {
  return cl().clEnqueueNDRangeKernel(queue, command.kernel, 1, nullptr, &command.work_items,
                                     &command.group_size, 0, nullptr, nullptr);
}

cl_int command_list::issue(cl_command_queue queue, const small_write& command) const {
  // Only a fill takes its bytes at once without waiting for the queue.
  const auto [first_word, size] = command.pattern;
  return cl().clEnqueueFillBuffer(queue, buffer_of(command.to), &words_[first_word], size,
                                  command.to.offset, size, 0, nullptr, nullptr);
}

}  // namespace stridewise::detail::opencl
