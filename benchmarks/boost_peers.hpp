#pragma once

#include <stridewise/stridewise.hpp>

/// Boost.Compute's algorithms, on the OpenCL queue of `q`. Views are whole arrays.
namespace boost_peers {

/// For `std::uint32_t`, `std::uint64_t` and `float`.
template <class Key>
void sort(stridewise::queue& q, stridewise::view<Key> keys);

void sort_by_key(stridewise::queue& q, stridewise::view<std::uint32_t> keys,
                 stridewise::view<std::uint32_t> values);

void sum(stridewise::queue& q, stridewise::view<std::uint32_t> from,
         stridewise::view<std::uint32_t> to);
void scan(stridewise::queue& q, stridewise::view<std::uint32_t> from,
          stridewise::view<std::uint32_t> to);

}  // namespace boost_peers
