#pragma once

#include "core/runtime/pipeline.hpp"

#include <stridewise/sort.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace stridewise::detail::mpi {

/// What a `shard` must have room for.
struct shard_needs {
  /// If set, the keys travel inside their values, so many bytes from the start.
  std::optional<index_t> key_offset;
  index_t most_probes = 0;
  index_t most_offsets = 0;
};

/// One rank's elements on its device, as dense columns: the keys, the values, or both. A column is
/// the caller's own view if that is dense. All scratch is taken when the shard is made.
class shard {
 public:
  struct column {
    any_view elements;
    /// Room for as many again, which a sort overwrites.
    any_view spare;
  };

  shard(backend& device, const sort_call& call, const shard_needs& needs);

  index_t size() const { return call_.keys.size(); }
  std::span<const column> columns() const { return columns_; }
  /// The keys within the first column's elements, or within its spare.
  any_view keys_in(const any_view& first) const;

  /// Fills the columns from the caller's views.
  void load() const;
  /// Sorts each segment between `offsets`, or with none, everything.
  void sort(std::span<const index_t> offsets) const;
  /// Copies the keys at `positions` to host memory.
  void probe(std::span<const index_t> positions, std::byte* keys) const;
  /// Fills the columns from their spares.
  void take_spare() const;
  /// Puts the columns into the caller's views, and waits.
  void store() const;

 private:
  /// A view of the caller's that is not dense, and its staging copy.
  struct staging {
    any_view callers;
    any_view own;
  };

  const pipeline& work() const { return *work_; }
  void lay_out(pipeline& work);
  void add_column(pipeline& work, const any_view& callers, element_format format, bool may_serve);
  sort_call local_sort(index_t offsets) const;
  any_view upload(std::span<const index_t> numbers) const;

  backend& device_;
  sort_call call_;
  std::optional<index_t> key_offset_;
  std::vector<column> columns_;
  std::vector<staging> staged_;
  /// Holds offsets during a sort, and positions during a probe.
  any_view numbers_;
  any_view probed_;
  allocation scratch_;
  std::unique_ptr<pipeline> work_;
};

}  // namespace stridewise::detail::mpi
