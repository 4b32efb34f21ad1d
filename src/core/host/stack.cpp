#include "core/host/stack.hpp"

#include <stridewise/detail/require.hpp>

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <exception>
#include <utility>

namespace stridewise::detail {
namespace {

/// It grows down towards `low`.
struct stack_bounds {
  void* low = nullptr;
  std::size_t bytes = 0;

  bool is_ample_at(const void* frame) const {
    const auto left =
        reinterpret_cast<std::uintptr_t>(frame) - reinterpret_cast<std::uintptr_t>(low);
    return ample_stack_bytes <= left && left < bytes;
  }
};

stack_bounds own_stack() {
  stack_bounds found;
  if (pthread_attr_t own; pthread_getattr_np(pthread_self(), &own) == 0) {
    pthread_attr_getstack(&own, &found.low, &found.bytes);
    pthread_attr_destroy(&own);
  }
  return found;
}

/// A thread's second stack, which it keeps until it ends.
class spare_stack {
 public:
  spare_stack() {
    void* const start = mmap(nullptr, guard_bytes + bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    require<out_of_memory>(start != MAP_FAILED, "cannot allocate a stack of ", bytes, " bytes");
    mprotect(start, guard_bytes, PROT_NONE);
    low_ = static_cast<std::byte*>(start) + guard_bytes;
  }
  spare_stack(const spare_stack&) = delete;
  spare_stack& operator=(const spare_stack&) = delete;
  ~spare_stack() { munmap(low_ - guard_bytes, guard_bytes + bytes); }

  /// Unlike a `thread_local` object, it is there for the destructors of such objects too.
  static spare_stack& of_this_thread() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      const auto destroy = [](void* own) { delete static_cast<spare_stack*>(own); };
      require<out_of_memory>(pthread_key_create(&made, destroy) == 0, "cannot allocate a stack");
      return made;
    }();
    if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new spare_stack);
    return *static_cast<spare_stack*>(pthread_getspecific(key));
  }

  void run(const std::function<void()>& work) {
    if (work_ != nullptr) return work();  // It is the current stack.
    work_ = &work;
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack = {.ss_sp = low_, .ss_flags = 0, .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, enter, 0);
    swapcontext(&caller, &callee);
    work_ = nullptr;
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, {}));
  }

 private:
  /// An OpenCL driver's compiler may run on it too.
  static constexpr std::size_t bytes = 2 << 20;
  static constexpr std::size_t guard_bytes = 256 << 10;

  static void enter() {
    spare_stack& own = of_this_thread();
    try {
      (*own.work_)();
    } catch (...) {
      own.thrown_ = std::current_exception();
    }
  }

  std::byte* low_;
  const std::function<void()>* work_ = nullptr;
  std::exception_ptr thrown_;
};

}  // namespace

void with_ample_stack(const std::function<void()>& work) {
  thread_local const stack_bounds own = own_stack();
  own.is_ample_at(__builtin_frame_address(0)) ? work() : spare_stack::of_this_thread().run(work);
}

}  // namespace stridewise::detail
