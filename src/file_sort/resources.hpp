#pragma once

#include "file_sort/spill.hpp"

#include <filesystem>
#include <functional>
#include <optional>

namespace stridewise::file_sort {

/// How far some work in pieces has come.
struct progress {
  index_t to_read = 0;
  index_t to_write = 0;
  index_t read = 0;
  index_t written = 0;
  /// Written to temporary files.
  index_t spilled_bytes = 0;
};

/// What work on a file may use.
struct resources {
  /// The most memory, on the host and on the device each.
  std::optional<index_t> cap;
  std::function<std::filesystem::path()> temporary_folder;
  std::function<void(const progress&)> report;
};

/// Keeps the progress of some work, and reports each change.
class progress_meter {
 public:
  progress_meter(const resources& means, index_t elements)
      : means_(&means), made_{.to_read = elements, .to_write = elements} {
    means.report(made_);
  }

  const progress& made() const { return made_; }
  void expect_to_write(index_t elements) { made_.to_write = elements; }
  void wrote(index_t elements) { add(made_.written, elements); }

  // Both results refer to this object, and the first to its argument too.

  npy::source reading(const npy::source& from) {
    return [this, &from](index_t count) {
      npy::buffer piece = from(count);
      add(made_.read, count);
      return piece;
    };
  }

  spill_place spilling() {
    return {means_->temporary_folder(), [this](index_t bytes) { add(made_.spilled_bytes, bytes); }};
  }

 private:
  void add(index_t& total, index_t amount) {
    total += amount;
    means_->report(made_);
  }

  const resources* means_;
  progress made_;
};

}  // namespace stridewise::file_sort
