#pragma once

#include "core/jobs/pack_keys.hpp"

#include <cstddef>
#include <cstdint>

namespace stridewise::detail {

/// The sorted order of keys in host memory, for work that joins the results of several sorts.
class host_order {
 public:
  __extension__ using code = unsigned __int128;

  /// `stable` is whether the sort keeps the input order of keys that tie, as `is_stable` says.
  host_order(dtype type, const sort_options& options, bool stable);

  /// How many low bits of a code may be set.
  int width() const;

  /// A number that ascends with the key, and is the same for keys that keep their input order.
  code operator()(const std::byte* key) const {
    const code first = part_of(key, first_);
    return first_.choice == pack_step::only ? first
                                            : first << 8 * first_.code_size | part_of(key, second_);
  }

 private:
  static std::uint64_t part_of(const std::byte* key, const pack_step& step) {
    std::uint64_t part = 0;
    step(reinterpret_cast<std::byte*>(&part), key);
    return part;
  }

  pack_step first_;
  pack_step second_;
};

}  // namespace stridewise::detail
