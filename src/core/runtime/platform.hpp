#pragma once

#include <stridewise/detail/layout.hpp>
#include <stridewise/device.hpp>
#include <stridewise/queue.hpp>

#include <memory>
#include <string>

namespace stridewise::detail {

/// The devices of one kind.
class platform {
 public:
  virtual ~platform() = default;

  virtual int device_count() const = 0;
  /// Why `device_count()` is 0.
  virtual std::string absence() const { return {}; }
  /// How many of the first devices are GPUs.
  virtual int gpu_count() const { return 0; }
  /// Why this build cannot use a device that is present; empty if it can.
  virtual std::string obstacle(int /*index*/) const { return {}; }
  virtual std::string name(int index) const = 0;
  virtual device_limits limits(int index) const = 0;
  /// The host memory that a place in the devices' memory stands for, if any; else that place.
  virtual address host_alias(address place) const { return place; }
  virtual std::shared_ptr<backend> open(device device,
                                        std::shared_ptr<scratch_allocator> allocator) const = 0;
};

/// Each back end defines its own.
const platform& cpu_platform();
const platform& cuda_platform();
const platform& opencl_platform();

/// Null if this build lacks the back end.
const platform* find_platform(device_kind kind);

}  // namespace stridewise::detail
