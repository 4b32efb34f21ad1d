#pragma once

#include "core/backend.hpp"
#include "core/memory.hpp"

#include <stridewise/sort.hpp>

#include <optional>

namespace stridewise::detail {

/// Throws `argument_error` unless `device` can run the call. Returns the axis, counted from 0.
int check_sort(const backend& device, const sort_call& call);

/// Composes a checked, non-empty sort from a back end's primitives. It stages what a back end does
/// not take: unaligned keys or indices, overlap, and values that are large or lie in pieces.
class sort_plan {
 public:
  sort_plan(backend& device, const sort_call& call, int axis);

  index_t scratch_bytes() const { return scratch_bytes_; }
  void run(address scratch) const;

 private:
  /// The views that the back end sorts, some of them in scratch, and where the rest of it starts.
  struct operands {
    any_const_view keys;
    std::optional<any_view> sorted{};
    std::optional<any_view> payload{};
    std::optional<any_view> packed{};  ///< The payload again, in the shape of the values.
    index_t rest = 0;
  };

  operands place(address scratch) const;
  sort_job make_job(const operands& views) const;
  void copy_unless_same(const any_const_view& from, const any_view& to) const;

  backend* device_;
  sort_call call_;
  int axis_;
  bool stable_ = false;
  index_t value_bytes_ = 0;  ///< For each key.
  bool gather_values_ = false;
  bool stage_keys_ = false;
  bool stage_sorted_ = false;
  index_t scratch_bytes_ = 0;
};

}  // namespace stridewise::detail
