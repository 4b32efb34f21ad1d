#pragma once

#include "core/jobs/all.hpp"
#include "cuda/driver.hpp"
#include "cuda/runner.hpp"

#include <memory>
#include <tuple>

namespace stridewise::detail::cuda {

template <class... Jobs>
class runners_for {
 public:
  explicit runners_for(int device) : runners_{load<Jobs>(device)...} {}

  template <class Job>
  const runner<Job>& of(const Job& /*job*/) const {
    return *std::get<loaded<Job>>(runners_);
  }

 private:
  std::tuple<loaded<Jobs>...> runners_;
};

using runners = all_jobs<runners_for>;

/// Those of the current context, which is `context`. The first call for it loads every kernel,
/// since loading can wait for the device, which a later call must not.
std::shared_ptr<const runners> runners_in(context_id context, int device);

}  // namespace stridewise::detail::cuda
