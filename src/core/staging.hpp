#pragma once

#include "core/backend.hpp"
#include "core/memory.hpp"

#include <stridewise/any_view.hpp>

#include <optional>

// Stand-ins in scratch for the views that a back end cannot take. Each reserves its room first, and
// is then given the scratch block.

namespace stridewise::detail {

/// A view of numbers to read, aligned.
class staged_input {
 public:
  staged_input(const any_const_view& view, scratch_layout& parts);

  any_const_view in(address scratch) const;
  void load(backend& device, address scratch) const;

 private:
  any_view block_at(address start) const;

  const any_const_view* view_;
  std::optional<index_t> offset_;
};

/// A view to write: if `needed`, one that is aligned and overlaps nothing.
class staged_output {
 public:
  staged_output(const any_view& view, bool needed, scratch_layout& parts);

  any_view in(address scratch) const;
  void store(backend& device, address scratch) const;

 private:
  const any_view* view_;
  std::optional<index_t> offset_;
};

}  // namespace stridewise::detail
