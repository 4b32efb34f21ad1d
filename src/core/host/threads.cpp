#include "core/host/threads.hpp"

#include <stridewise/cpu.hpp>
#include <stridewise/detail/require.hpp>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace stridewise {
namespace {

/// 0 until it is first needed.
std::atomic<int> thread_limit = 0;

int default_limit() {
  // Of a list such as "4,2", the first number is for the outermost level.
  if (const char* setting = std::getenv("OMP_NUM_THREADS")) {
    int count = 0;
    setting += std::strspn(setting, " \t");
    std::from_chars(setting, setting + std::strlen(setting), count);
    if (count > 0) return count;
  }
  if (const auto cores = detail::cores_of_process()) return CPU_COUNT(&*cores);
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

}  // namespace

int cpu::max_threads() {
  if (int unset = 0; thread_limit == 0)
    thread_limit.compare_exchange_strong(unset, default_limit());
  return thread_limit;
}

void cpu::set_max_threads(int count) {
  detail::require(count >= 1, "set_max_threads: count is ", count, " but must be at least 1");
  thread_limit = count;
}

int detail::threads_for_tasks(index_t tasks) {
  return tasks < 2 ? 1 : static_cast<int>(std::min<index_t>(tasks, stridewise::cpu::max_threads()));
}

int detail::threads_for(index_t elements) {
  return threads_for_tasks(elements / elements_per_thread);
}

}  // namespace stridewise
