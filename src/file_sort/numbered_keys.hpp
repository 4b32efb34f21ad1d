#pragma once

#include "file_sort/ordering.hpp"
#include "npy/scratch_file.hpp"

namespace stridewise::file_sort {

/// Records of an element's index and its keys. Sorting them is an argsort.
class numbered_keys {
 public:
  /// It converts about `batch_bytes` at a time.
  numbered_keys(const npy::element& elements, const ordering& order, dtype index_type,
                index_t batch_bytes);

  const npy::element& type() const { return type_; }
  const ordering& order() const { return order_; }

  // Both results refer to this object and to their argument.
  npy::source made_of(const npy::source& elements, index_t first_index) const;
  npy::sink indices_to(const npy::sink& to) const;

 private:
  void pack(const npy::buffer& elements, index_t first_index, std::byte* records) const;

  index_t element_size_;
  index_t index_size_;
  std::vector<key_field> keys_in_element_;
  npy::element type_;
  ordering order_;
  index_t batch_;
};

}  // namespace stridewise::file_sort
