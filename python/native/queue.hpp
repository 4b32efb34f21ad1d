#pragma once

#include "gil.hpp"
#include "view.hpp"

#include <stridewise/queue.hpp>

namespace stridewise::python {

/// A queue as Python uses it.
struct runner {
  stridewise::queue queue;
  /// False for a framework's stream, whose calls return before they are done.
  bool waits = true;

  /// Calls `work(queue)` without the GIL.
  template <class Work>
  void run(const Work& work) {
    const without_gil released;
    work(queue);
    if (waits) queue.wait();
  }

  /// A dense array on the queue's device.
  held_view empty(const integer_list& shape, element_format format);
};

}  // namespace stridewise::python
