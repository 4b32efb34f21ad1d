#pragma once

#include "file_sort/budget.hpp"
#include "file_sort/ordering.hpp"
#include "npy/contents.hpp"

#include <stridewise/queue.hpp>
#include <stridewise/unique.hpp>

#include <optional>

namespace stridewise::file_sort {

/// Finds the distinct keys of a piece that is all in host memory, on a queue's device. The results
/// are *entries*: each is a key in this machine's byte order, and perhaps how often it occurs.
class unique_in_memory {
 public:
  unique_in_memory(device where, dtype key_type, bool has_counts);

  const npy::element& entry() const { return entry_; }
  // The members of an entry.
  const key_field& key() const { return key_; }
  const std::optional<key_field>& count() const { return count_; }

  /// Returns entries that ascend. `piece` holds keys, or earlier entries.
  npy::buffer run(const npy::contents& piece);

  /// Whether `run` keeps within `budget`, with its input and its result.
  bool fits(const footprint& budget, const npy::header& piece);

  /// Frees the scratch that earlier pieces have left with the queue.
  void free_scratch() { q_ = queue{q_.device()}; }

 private:
  npy::header room_for_entries(const npy::header& piece) const;
  any_view keys_in(const any_view& entries) const;
  any_view counts_in(const any_view& entries) const;
  unique_options outputs_in(const any_view& entries) const;
  index_t rehearse(const npy::header& piece);

  queue q_;
  key_field key_;
  std::optional<key_field> count_;
  npy::element entry_;
};

}  // namespace stridewise::file_sort
