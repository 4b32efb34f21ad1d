#pragma once

#include "npy/scratch_file.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>

namespace stridewise::file_sort {

/// Where elements wait between passes.
struct spill_place {
  std::filesystem::path folder;
  /// Told of the bytes that have just been written there.
  std::function<void(index_t)> wrote;

  npy::sink into(npy::scratch_file& file) const {
    return [this, &file](const npy::buffer& elements) {
      file.append(elements);
      wrote(elements.size());
    };
  }
};

/// Passes on `count` elements, `most` at a time.
inline void pour(const npy::source& from, index_t count, index_t most, const npy::sink& to) {
  for (index_t done = 0; done < count; done += most) to(from(std::min(most, count - done)));
}

}  // namespace stridewise::file_sort
