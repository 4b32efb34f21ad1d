#pragma once

#include <stridewise/any_view.hpp>
#include <stridewise/queue.hpp>
#include <stridewise/view.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace stridewise {
namespace detail {

/// Memory that lasts as long as `owner`, whatever becomes of the queue that made it.
struct allocation {
  std::shared_ptr<void> owner;
  address start;
};

allocation allocate(queue& q, index_t bytes);

}  // namespace detail

/// Owns uninitialised, row-major memory on a queue's device. It may outlive the queue. Its
/// destructor waits for any work that may still use the memory.
template <class T, int Rank = 1>
class array {
  static_assert(alignof(T) <= 256, "an array is aligned to 256 bytes");

 public:
  array() = default;

  /// Throws `out_of_memory` if the device cannot hold it.
  template <std::size_t Count>
    requires(Count == Rank)
  array(queue& q, const detail::integer (&extents)[Count]) {
    auto layout = detail::layout<Rank>::dense({}, detail::format_of<T>().size(), Rank, extents);
    auto [owner, start] = detail::allocate(q, layout.size() * index_t{sizeof(T)});
    layout.origin = start;
    owner_ = std::move(owner);
    view_ = stridewise::view<T, Rank>{layout};
  }

  template <std::integral Integer>
    requires(Rank == 1)
  array(queue& q, Integer size) : array(q, {size}) {}

  array(array&& other) noexcept
      : owner_(std::move(other.owner_)), view_(std::exchange(other.view_, {})) {}

  array& operator=(array&& other) noexcept {
    owner_ = std::exchange(other.owner_, {});
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  stridewise::view<T, Rank> view() { return view_; }
  stridewise::view<const T, Rank> view() const { return view_; }

  index_t extent(index_t axis) const { return view_.extent(axis); }
  index_t size() const { return view_.size(); }
  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }

 private:
  std::shared_ptr<void> owner_;
  stridewise::view<T, Rank> view_;
};

}  // namespace stridewise
