#pragma once

#include <stridewise/config.hpp>

#include <sched.h>

#include <functional>
#include <optional>

namespace stridewise::detail {

/// Those of its first thread, on which the helpers run. None if there are too many for the type.
std::optional<cpu_set_t> cores_of_process();

/// Calls `task(i)` for each `i` in [0, `count`), starting them in that order, on this thread and on
/// up to `helpers` of the process's pool. It never waits for a helper to arrive, so no task may
/// wait for another. `task` does not throw.
void run_with_helpers(int helpers, index_t count, const std::function<void(index_t)>& task);

}  // namespace stridewise::detail
