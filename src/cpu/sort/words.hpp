#pragma once

#include <stridewise/config.hpp>

#include <cstdint>

namespace stridewise::detail::cpu {

/// Sorts unsigned integers on one thread. It overwrites `spare`, which has room for as many.
void sort_words(std::uint32_t* words, std::uint32_t* spare, index_t size);
void sort_words(std::uint64_t* words, std::uint64_t* spare, index_t size);

}  // namespace stridewise::detail::cpu
