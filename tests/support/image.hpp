#pragma once

#include "support/on_device.hpp"

#include <cstddef>
#include <functional>
#include <random>
#include <vector>

/// Where a view lies in an `image`.
struct placement {
  sw::element_format format;
  index_t offset;
  std::vector<index_t> extents;
  std::vector<index_t> strides;

  sw::any_view in(address base) const { return view_at(base + offset, format, extents, strides); }
};

/// How to lay a view out.
struct spacing {
  index_t gap = 0;           ///< Bytes between neighbouring elements.
  index_t misalignment = 0;  ///< Bytes from a multiple of 16 to the lowest element.
  bool reversed = false;     ///< Along the last axis.
  bool column_major = false;
};

spacing random_spacing(std::mt19937_64& random, index_t element_size);

/// Up to `most` elements, in extents that lie on and beside the sizes of tiles, pieces and warps.
std::vector<index_t> random_shape(std::mt19937_64& random, int rank, index_t most);

/// The address of every element, in row-major order of their indices.
std::vector<std::byte*> elements_of(const sw::any_view& view);

/// Copies element by element, after reading them all.
void copy_by_element(const sw::any_view& from, const sw::any_view& to);

/// A block of random bytes with views in it. Whatever lies round and between them is a guard.
class image {
 public:
  placement add(sw::element_format format, const std::vector<index_t>& extents, spacing how = {});
  /// With random spacing, and its axes in a random order and direction in memory.
  placement add_shuffled(sw::element_format format, const std::vector<index_t>& extents,
                         std::mt19937_64& random);
  sw::any_view on_host(const placement& where) { return where.in(start_of(bytes_)); }
  std::size_t size() const { return bytes_.size(); }
  const std::vector<std::byte>& bytes() const { return bytes_; }

  struct outcome {
    std::vector<std::byte> actual;
    std::vector<std::byte> expected;
  };

  /// Runs `work` on a copy on the queue's device and `model` on a copy on the host. Each is given
  /// the start of its copy.
  outcome after(sw::queue& q, const std::function<void(address)>& work,
                const std::function<void(address)>& model) const;
  /// The same, and compares every byte.
  testing::AssertionResult same_after(sw::queue& q, const std::function<void(address)>& work,
                                      const std::function<void(address)>& model) const;

 private:
  std::vector<std::byte> bytes_;
};
