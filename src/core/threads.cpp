#include "core/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>

namespace stridewise::detail {

int threads_for_tasks(index_t tasks) {
  if (tasks < 2 || omp_in_parallel() != 0) return 1;

  // GNU OpenMP hangs in a forked child unless its threads were stopped before the fork.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
  return static_cast<int>(std::min<index_t>(tasks, omp_get_max_threads()));
}

int threads_for(index_t elements) { return threads_for_tasks(elements / elements_per_thread); }

}  // namespace stridewise::detail
