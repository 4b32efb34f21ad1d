#pragma once

#include "gil.hpp"
#include "view.hpp"

#include <stridewise/queue.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace stridewise::python {

/// How a bad index or offset is reported, on a framework's stream.
enum class reporting : std::uint8_t {
  by_wait,
  /// In a graph capture this becomes the next.
  by_call,
  by_assertion,
};

/// A queue as Python uses it.
class runner {
 public:
  /// On a queue of our own, whose calls are done when they return.
  explicit runner(device place) : place_(place) {}
  /// On a framework's stream, whose calls return before that.
  runner(queue wrapped, std::shared_ptr<scratch_allocator> frameworks);
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner();

  bool waits() const { return frameworks_ == nullptr; }
  /// Whether a call can wait to learn of a bad index or offset, which in a graph it cannot.
  bool can_wait();

  /// Whether a call returns only once it is known to have met no bad index or offset.
  bool awaits(reporting faults) { return waits() || (faults == reporting::by_call && can_wait()); }

  /// Calls `work(queue)` without the GIL.
  void run(const std::function<void(queue&)>& work, reporting faults = reporting::by_wait);

  /// A dense array on the queue's device.
  held_view empty(const integer_list& shape, element_format format);

  /// Follows a call whose arrays had so many bytes. Our own queue keeps the scratch for the next,
  /// unless that is much, or all threads together keep much already.
  void limit_scratch(index_t bytes) noexcept;

  /// Opens it if need be. Call it without the GIL.
  queue& opened();

 private:
  device place_;
  std::optional<queue> queue_;
  std::shared_ptr<scratch_allocator> frameworks_;
  index_t largest_call_ = 0;
};

/// The most bytes in the arrays of a call whose scratch is kept.
inline constexpr index_t large_call_bytes = index_t{1} << 26;

}  // namespace stridewise::python
