#pragma once

#include "opencl/runtime/api.hpp"

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

namespace stridewise::detail::opencl {

/// Commands that are planned but not yet queued. It copies their bytes, and keeps its memory when
/// it is cleared.
class command_list {
 public:
  /// The longest pattern that OpenCL fills a buffer with.
  static constexpr std::size_t longest_write = 128;

  void set_argument(cl_kernel kernel, cl_uint position, std::span<const std::byte> value);
  void start(cl_kernel kernel, std::size_t groups, std::size_t group_size);
  /// For a few bytes that only kernels read. `to` is aligned to `longest_write`, and has room up to
  /// the next power of two or multiple of that.
  void write(address to, std::span<const std::byte> bytes);

  /// Queues them all. A failure is a `device_error` once a kernel has been queued.
  void submit(cl_command_queue queue) const;
  void clear();

 private:
  /// Some bytes in `words_`.
  struct kept_bytes {
    std::size_t first_word;
    std::size_t size;
  };
  struct argument {
    cl_kernel kernel;
    cl_uint position;
    kept_bytes value;
  };
  struct kernel_start {
    cl_kernel kernel;
    std::size_t work_items;
    std::size_t group_size;
  };
  struct small_write {
    address to;
    kept_bytes pattern;
  };

  /// Pads `bytes` with zeros to `size`.
  kept_bytes keep(std::span<const std::byte> bytes, std::size_t size);
  cl_int issue(cl_command_queue queue, const argument& command) const;
  cl_int issue(cl_command_queue queue, const kernel_start& command) const;
  cl_int issue(cl_command_queue queue, const small_write& command) const;

  std::vector<std::variant<argument, kernel_start, small_write>> commands_;
  std::vector<cl_ulong> words_;
};

}  // namespace stridewise::detail::opencl
