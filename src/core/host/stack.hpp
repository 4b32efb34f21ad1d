#pragma once

#include <cstddef>
#include <functional>

namespace stridewise::detail {

/// Several times what the steps of any call take, with their views, tiles and tables.
inline constexpr std::size_t ample_stack_bytes = 512 << 10;

/// Calls `work` on this thread, but on another stack if less than that is left of its own, or if it
/// cannot tell, as in a fibre. Throws `out_of_memory` before the thread's first such call.
void with_ample_stack(const std::function<void()>& work);

}  // namespace stridewise::detail
