#pragma once

#include <stridewise/detail/standard.hpp>

namespace stridewise {

/// How a GPU is to cache what it reads. The comments give the PTX instruction.
enum class load_hint : std::uint8_t {
  normal,      ///< The compiler's choice.
  all_levels,  ///< `ld.global.ca`
  global,      ///< `ld.global.cg`: in L2, not in L1.
  streaming,   ///< `ld.global.cs`: read once, so evicted first.
  last_use,    ///< `ld.global.lu`
  uncached,    ///< `ld.global.cv`: fetched anew each time.
  read_only,   ///< `ld.global.nc`: nothing may write the memory while the kernel runs.
  volatile_,   ///< `ld.volatile`
};

/// How a GPU is to cache what it writes.
enum class store_hint : std::uint8_t {
  normal,         ///< The compiler's choice.
  write_back,     ///< `st.global.wb`
  global,         ///< `st.global.cg`: in L2, not in L1.
  streaming,      ///< `st.global.cs`: not read again soon, so evicted first.
  write_through,  ///< `st.global.wt`: through L2 to system memory.
  volatile_,      ///< `st.volatile`
};

namespace detail {

constexpr const char* hint_name(load_hint hint) {
  constexpr const char* names[] = {"normal",   "all_levels", "global",    "streaming",
                                   "last_use", "uncached",   "read_only", "volatile"};
  return names[static_cast<int>(hint)];
}

constexpr const char* hint_name(store_hint hint) {
  constexpr const char* names[] = {"normal",    "write_back",    "global",
                                   "streaming", "write_through", "volatile"};
  return names[static_cast<int>(hint)];
}

}  // namespace detail
}  // namespace stridewise
