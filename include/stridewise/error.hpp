#pragma once

#include <stdexcept>

namespace stridewise {

/// The base of everything that the library throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument is not allowed. The call that throws it has written nothing.
class argument_error : public error {
 public:
  using error::error;
};

/// An argument's element type is not allowed.
class type_error : public argument_error {
 public:
  using argument_error::argument_error;
};

/// A view has no such axis.
class axis_error : public argument_error {
 public:
  using argument_error::argument_error;
};

/// An index or a segment offset is out of range. A call on the CPU throws it. On other devices the
/// next `queue::wait` or `copy` to pageable memory does. The call's outputs are unspecified.
class index_error : public argument_error {
 public:
  using argument_error::argument_error;
};

/// The request exceeds what the device can do. The call has written nothing.
class limit_error : public error {
 public:
  using error::error;
};

/// Memory could not be had. The call has written nothing.
class out_of_memory : public error {
 public:
  using error::error;
};

/// The device or its driver failed.
class device_error : public error {
 public:
  using error::error;
};

}  // namespace stridewise
