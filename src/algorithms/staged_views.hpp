#pragma once

#include "core/runtime/pipeline.hpp"

#include <array>
#include <cstddef>
#include <optional>

namespace stridewise::detail {

/// Gives a call's jobs views whose numbers are aligned, and inputs that no output overlaps. It
/// suits outputs that are only partly written. Name all outputs before any input.
class staged_views {
 public:
  explicit staged_views(pipeline& work) : work_(&work) {}

  /// The output, or a copy of it in scratch.
  any_view output(const any_view& view);
  std::optional<any_view> output(const std::optional<any_view>& view);
  /// A single `int64` that stands for a caller's `count`.
  any_view count(const any_view& view);

  /// The input, or a copy of it in scratch.
  any_const_view input(const any_const_view& view);

  /// Copies back what stood in for the outputs.
  void write_back() const;

 private:
  struct stand_in {
    any_view original;
    any_view used;
  };

  pipeline* work_;
  std::array<std::optional<stand_in>, 5> outputs_;
  std::size_t size_ = 0;
};

}  // namespace stridewise::detail
