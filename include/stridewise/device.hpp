#pragma once

#include <stridewise/config.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stridewise {

/// What a device allows, as its driver reports it. Dimensions are in the hardware's order, x first.
struct device_limits {
  int max_dimensions = 0;
  std::array<index_t, 8> max_group_extent{};
  index_t max_group_size = 0;  ///< The work-items in a group.
  std::array<index_t, 8> max_group_count{};
  index_t local_memory_bytes = 0;  ///< For each group.
  index_t max_allocation_bytes = 0;
  index_t memory_bytes = 0;
};

/// The back end that drives a device.
enum class device_kind : std::uint8_t { cpu, cuda, opencl };

/// Names a processor that is present.
class device {
 public:
  /// Takes "cpu", "cuda:N" or "opencl:N"; with no ":N" it is the first. OpenCL's GPUs are numbered
  /// before its other devices. Throws `argument_error` if there is no such device, or if this build
  /// has no kernels for it.
  explicit device(std::string_view id);

  /// CUDA's GPUs, OpenCL's GPUs, the CPU, and then OpenCL's other devices. It leaves out a GPU that
  /// this build has no kernels for.
  static std::vector<device> all();

  /// The device that `STRIDEWISE_DEVICE` names if it is set, else the first of `all()`.
  static device best();

  device_kind kind() const { return kind_; }
  /// The position among the devices of its kind.
  int index() const { return index_; }
  /// What the constructor takes, such as "cuda:0".
  std::string id() const;
  /// The maker's name for it.
  std::string name() const;
  device_limits limits() const;

  friend bool operator==(device, device) = default;

 private:
  device(device_kind kind, int index) : kind_(kind), index_(index) {}

  device_kind kind_ = device_kind::cpu;
  int index_ = 0;
};

}  // namespace stridewise
