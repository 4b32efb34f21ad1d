#pragma once

struct CUstream_st;

namespace stridewise::detail::cuda {

/// Makes a context current, and then leaves the thread as it found it: with another device's, with
/// one of the caller's own, or with none. It can throw only the first time for each device, so
/// destructors may use it.
class device_scope {
 public:
  /// The device's primary context.
  explicit device_scope(int device);
  /// The stream's. That of a default stream is the current one if it is the device's, or else the
  /// primary one.
  device_scope(int device, CUstream_st* stream);
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

 private:
  bool pushed_;
};

}  // namespace stridewise::detail::cuda
