#pragma once

#include <xla/ffi/api/ffi.h>
#include <stridewise/any_view.hpp>
#include <stridewise/queue.hpp>

#include <vector>

namespace stridewise::python {

namespace ffi = xla::ffi;

/// What XLA gives a handler. An absent array or option is left out.
struct xla_call {
  xla_call(const ffi::RemainingArgs& given, const ffi::RemainingRets& room,
           const ffi::Dictionary& attributes);

  std::vector<any_view> arrays;
  std::vector<any_view> results;
  ffi::Dictionary options;
};

/// Queues the operator that the option "call" names.
void run(queue& q, const xla_call& call);

}  // namespace stridewise::python
