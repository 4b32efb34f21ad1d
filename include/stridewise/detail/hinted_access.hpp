#pragma once

#include <stridewise/config.hpp>
#include <stridewise/detail/memory_access.hpp>
#include <stridewise/detail/standard.hpp>
#include <stridewise/pointer/hints.hpp>

// Loads and stores of any trivially copyable type, with a cache hint.

namespace stridewise::detail {

#ifdef __CUDA_ARCH__

/// The widest access that the alignment of `T` allows.
template <class T>
inline constexpr std::size_t word_size = alignof(T) < 16 ? alignof(T) : 16;

/// The registers of one access. A narrow one uses the first bytes.
struct word {
  std::uint64_t low;
  std::uint64_t high;
};

// An instruction has to be a string literal, so macros choose it. `with` supplies the operands.
#define STRIDEWISE_LOAD_IF(hint, with, opcode)                        \
  if constexpr (Hint == load_hint::hint) {                            \
    if constexpr (Size == 1) with(opcode ".u8 %0, [%2];");            \
    if constexpr (Size == 2) with(opcode ".u16 %0, [%2];");           \
    if constexpr (Size == 4) with(opcode ".u32 %0, [%2];");           \
    if constexpr (Size == 8) with(opcode ".u64 %0, [%2];");           \
    if constexpr (Size == 16) with(opcode ".v2.u64 {%0, %1}, [%2];"); \
  }
#define STRIDEWISE_STORE_IF(hint, opcode)                                         \
  if constexpr (Hint == store_hint::hint) {                                       \
    if constexpr (Size == 1) STRIDEWISE_WRITE(opcode ".u8 [%2], %0;");            \
    if constexpr (Size == 2) STRIDEWISE_WRITE(opcode ".u16 [%2], %0;");           \
    if constexpr (Size == 4) STRIDEWISE_WRITE(opcode ".u32 [%2], %0;");           \
    if constexpr (Size == 8) STRIDEWISE_WRITE(opcode ".u64 [%2], %0;");           \
    if constexpr (Size == 16) STRIDEWISE_WRITE(opcode ".v2.u64 [%2], {%0, %1};"); \
  }
// Without `volatile` nvcc lifts a load out of its guard, and without the clobber above a store to
// the same address. The assembler still merges, hoists and drops loads wherever that is safe.
#define STRIDEWISE_READ(text) \
  asm volatile(text : "=l"(bits.low), "=l"(bits.high) : "l"(at) : "memory")
#define STRIDEWISE_READ_CONSTANT(text) \
  asm volatile(text : "=l"(bits.low), "=l"(bits.high) : "l"(at))
#define STRIDEWISE_WRITE(text) \
  asm volatile(text ::"l"(bits.low), "l"(bits.high), "l"(at) : "memory")

template <load_hint Hint, std::size_t Size>
__device__ word load_word(std::size_t at) {
  word bits;
  STRIDEWISE_LOAD_IF(all_levels, STRIDEWISE_READ, "ld.global.ca")
  STRIDEWISE_LOAD_IF(global, STRIDEWISE_READ, "ld.global.cg")
  STRIDEWISE_LOAD_IF(streaming, STRIDEWISE_READ, "ld.global.cs")
  STRIDEWISE_LOAD_IF(last_use, STRIDEWISE_READ, "ld.global.lu")
  STRIDEWISE_LOAD_IF(uncached, STRIDEWISE_READ, "ld.global.cv")
  STRIDEWISE_LOAD_IF(read_only, STRIDEWISE_READ_CONSTANT, "ld.global.nc")
  STRIDEWISE_LOAD_IF(volatile_, STRIDEWISE_READ, "ld.volatile")
  return bits;
}

template <store_hint Hint, std::size_t Size>
__device__ void store_word(std::size_t at, word bits) {
  STRIDEWISE_STORE_IF(write_back, "st.global.wb")
  STRIDEWISE_STORE_IF(global, "st.global.cg")
  STRIDEWISE_STORE_IF(streaming, "st.global.cs")
  STRIDEWISE_STORE_IF(write_through, "st.global.wt")
  STRIDEWISE_STORE_IF(volatile_, "st.volatile")
}

#undef STRIDEWISE_LOAD_IF
#undef STRIDEWISE_STORE_IF
#undef STRIDEWISE_READ
#undef STRIDEWISE_READ_CONSTANT
#undef STRIDEWISE_WRITE

/// A volatile access takes any address; the others take one in global memory.
template <auto Hint>
__device__ std::size_t operand_address(const void* pointer) {
  if constexpr (Hint == decltype(Hint)::volatile_) {
    return reinterpret_cast<std::size_t>(pointer);
  } else {
    if constexpr (debug_checks) require(__isGlobal(pointer), "a cache hint needs global memory");
    return __cvta_generic_to_global(pointer);
  }
}

template <load_hint Hint, class T>
__device__ T load_words(const T* from) {
  // The assembler merges and hoists `ld.cv` like a plain load, but not across this barrier.
  if constexpr (Hint == load_hint::uncached) __syncwarp(__activemask());
  const std::size_t at = operand_address<Hint>(from);
  std::byte bytes[sizeof(T)];
#pragma unroll
  for (std::size_t i = 0; i < sizeof(T); i += word_size<T>) {
    const word bits = load_word<Hint, word_size<T>>(at + i);
    std::memcpy(bytes + i, &bits, word_size<T>);
  }
  return load_bytes<T>(bytes);
}

template <store_hint Hint, class T>
__device__ void store_words(T* to, const T value) {
  const std::size_t at = operand_address<Hint>(to);
#pragma unroll
  for (std::size_t i = 0; i < sizeof(T); i += word_size<T>) {
    word bits{};
    std::memcpy(&bits, reinterpret_cast<const std::byte*>(&value) + i, word_size<T>);
    store_word<Hint, word_size<T>>(at + i, bits);
  }
}

#endif

/// A struct has no volatile copy, so it goes a byte at a time.
template <class T>
void copy_volatile(const T* from, T* to) {
  using part = std::conditional_t<std::is_scalar_v<T>, T, unsigned char>;
  for (std::size_t i = 0; i * sizeof(part) < sizeof(T); ++i) {
    reinterpret_cast<volatile part*>(to)[i] = reinterpret_cast<const volatile part*>(from)[i];
  }
}

template <load_hint Hint, class T>
STRIDEWISE_HOST_DEVICE constexpr T load_hinted(const T* from) {
  if constexpr (Hint != load_hint::normal) {
    if (at_compile_time()) return *from;
#ifdef __CUDA_ARCH__
    return load_words<Hint>(from);
#else
    if constexpr (Hint == load_hint::volatile_ || Hint == load_hint::uncached) {
      uninitialised<T> room;
      copy_volatile(from, &room.value);
      return room.value;
    }
#endif
  }
  return *from;
}

template <store_hint Hint, class T>
STRIDEWISE_HOST_DEVICE constexpr void store_hinted(T* to, const T& value) {
  if constexpr (Hint != store_hint::normal) {
#ifdef __CUDA_ARCH__
    if (!at_compile_time()) return store_words<Hint>(to, value);
#else
    if (Hint == store_hint::volatile_ && !at_compile_time()) {
      return copy_volatile(&value, to);
    }
#endif
  }
  *to = value;
}

}  // namespace stridewise::detail
