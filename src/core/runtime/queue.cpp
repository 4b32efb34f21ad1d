#include "core/host/heap.hpp"
#include "core/runtime/backend.hpp"
#include "core/runtime/platform.hpp"

#include <stridewise/detail/require.hpp>
#include <stridewise/queue.hpp>

#include <utility>

namespace stridewise {

queue::queue(stridewise::device device, std::shared_ptr<scratch_allocator> allocator)
    : queue(detail::guarding_heap("queue", [&] {
        return detail::find_platform(device.kind())->open(device, std::move(allocator));
      })) {}

queue::queue(std::shared_ptr<detail::backend> backend) : backend_(std::move(backend)) {}

queue& queue::operator=(queue&& other) noexcept {
  const queue closing{std::exchange(backend_, std::exchange(other.backend_, {}))};
  return *this;
}

queue::~queue() {
  if (backend_) backend_->close();
}

device queue::device() const { return detail::backend_of(*this)->device(); }

void queue::wait() { detail::backend_of(*this)->wait_and_report(); }

const std::shared_ptr<detail::backend>& detail::backend_of(const queue& q) {
  detail::require(q.backend_ != nullptr, "queue: it was moved from");
  return q.backend_;
}

}  // namespace stridewise
