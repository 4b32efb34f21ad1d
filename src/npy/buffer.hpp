#pragma once

#include <stridewise/config.hpp>
#include <stridewise/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>

namespace stridewise::npy {

/// How much is read or written at a time.
inline constexpr index_t batch_bytes = index_t{1} << 20;

/// Uninitialised bytes. Unlike a vector's, a large block grows without being copied.
class buffer {
 public:
  explicit buffer(index_t size = 0) { resize(size); }

  void resize(index_t size) {
    std::byte* old = data_.release();
    auto* grown = static_cast<std::byte*>(std::realloc(old, std::max<index_t>(size, 1)));
    data_.reset(grown == nullptr ? old : grown);
    if (grown == nullptr) throw out_of_memory("cannot allocate " + std::to_string(size) + " bytes");
    size_ = size;
  }

  std::byte* data() const { return data_.get(); }
  index_t size() const { return size_; }

 private:
  struct releaser {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::byte, releaser> data_;
  index_t size_ = 0;
};

}  // namespace stridewise::npy
