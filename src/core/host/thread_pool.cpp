// A caller works through its own tasks, and helpers join in if they get a core in time. So a helper
// that is busy, is kept off the cores, could not start or was lost in a fork holds nobody up.
// OpenMP's teams meet at a barrier, and there each of those is a stall, a hang or an exit.

#include "core/host/thread_pool.hpp"

#include "core/host/stack.hpp"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <memory>
#include <mutex>

namespace stridewise::detail {
namespace {

/// Repeats `attempt` for about as long as it takes to wake a thread, and says if it succeeded.
template <class Attempt>
bool spin(const Attempt& attempt) {
  using clock = std::chrono::steady_clock;
  if (attempt()) return true;
  for (const auto end = clock::now() + std::chrono::microseconds{100}; clock::now() < end;) {
    if (attempt()) return true;
  }
  return false;
}

/// Unlike a condition variable, it never makes the thread that signals wait for one that sleeps.
class semaphore {
 public:
  semaphore() { sem_init(&count_, 0, 0); }
  semaphore(const semaphore&) = delete;
  semaphore& operator=(const semaphore&) = delete;

  void release() { sem_post(&count_); }
  bool try_acquire() { return sem_trywait(&count_) == 0; }
  void acquire() {
    if (spin([&] { return try_acquire(); })) return;
    while (sem_wait(&count_) != 0) continue;  // A signal interrupted it.
  }

 private:
  sem_t count_;
};

/// The tasks of one call.
struct task_list {
  const std::function<void(index_t)>* task;
  index_t count;
  int vacancies;  ///< How many more helpers may join.
  task_list* older = nullptr;
  std::fenv_t rounding{};  ///< The caller's, so that no result depends on which thread found it.
  std::atomic<index_t> next = 0;
  semaphore finished{};

  void work() noexcept {
    for (index_t i = next++; i < count; i = next++) (*task)(i);
  }
};

class thread_pool {
 public:
  void run(task_list& own) {
    const int wanted = own.vacancies;
    open(own);
    for (int i = 0; i < wanted; ++i) invitations_.release();
    own.work();
    close(own);
    for (int i = 0; i < own.vacancies; ++i) invitations_.try_acquire();
    for (int i = own.vacancies; i < wanted; ++i) own.finished.acquire();
  }

 private:
  std::unique_lock<std::mutex> lock() {
    if (!spin([&] { return mutex_.try_lock(); })) mutex_.lock();
    return {mutex_, std::adopt_lock};
  }

  bool start_helper() {
    pthread_attr_t settings;
    std::size_t stack_bytes = 0;
    pthread_attr_init(&settings);
    pthread_attr_getstacksize(&settings, &stack_bytes);
    pthread_attr_setstacksize(&settings, std::max(stack_bytes, 2 * ample_stack_bytes));
    pthread_attr_setdetachstate(&settings, PTHREAD_CREATE_DETACHED);
    // Or all callers would share the cores of whichever came first, which may be pinned to one.
    if (const auto cores = cores_of_process()) {
      pthread_attr_setaffinity_np(&settings, sizeof(*cores), &*cores);
    }
    pthread_t thread;
    const bool started = pthread_create(&thread, &settings, help, this) == 0;
    pthread_attr_destroy(&settings);
    return started;
  }

  void open(task_list& own) {
    const auto locked = lock();
    while (helpers_ < own.vacancies && start_helper()) ++helpers_;
    own.older = newest_;
    newest_ = &own;
  }

  void close(const task_list& own) {
    const auto locked = lock();
    task_list** link = &newest_;
    while (*link != &own) link = &(*link)->older;
    *link = own.older;
  }

  /// Null if the list that sent the invitation has ended, and no other has a vacancy.
  task_list* join() {
    const auto locked = lock();
    task_list* found = newest_;
    while (found != nullptr && found->vacancies == 0) found = found->older;
    if (found != nullptr) --found->vacancies;
    return found;
  }

  static void* help(void* self) {
    auto& pool = *static_cast<thread_pool*>(self);
    for (;;) {
      pool.invitations_.acquire();
      task_list* const joined = pool.join();
      if (joined == nullptr) continue;
      std::fesetenv(&joined->rounding);
      joined->work();
      joined->finished.release();
    }
  }

  std::mutex mutex_;
  int helpers_ = 0;
  task_list* newest_ = nullptr;
  semaphore invitations_;
};

/// It has nothing to destroy, so helpers may use it while the program exits. A forked child has
/// none of the threads, and starts again.
thread_pool& the_pool() noexcept {
  static thread_pool pool;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool); });
  return pool;
}

/// Now, since a fork while another thread is initialising it would leave the child waiting for
/// that.
[[maybe_unused]] const thread_pool& at_start_up = the_pool();

}  // namespace

std::optional<cpu_set_t> cores_of_process() {
  cpu_set_t cores;
  if (sched_getaffinity(getpid(), sizeof(cores), &cores) != 0) return {};
  return cores;
}

void run_with_helpers(int helpers, index_t count, const std::function<void(index_t)>& task) {
  task_list own{&task, count, helpers};
  std::fegetenv(&own.rounding);
  the_pool().run(own);
}

}  // namespace stridewise::detail
