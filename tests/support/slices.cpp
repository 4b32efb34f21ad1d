#include "support/slices.hpp"

#include "support/oracle.hpp"

#include <cstring>

slices::slices(const sw::any_view& view, int first_axis, int end_axis)
    : origin_(static_cast<std::byte*>(view.data())), format_(view.format()) {
  for (int axis = 0; axis < view.rank(); ++axis) {
    std::vector<index_t>& found = first_axis <= axis && axis < end_axis ? starts_ : offsets_;
    const index_t extent = view.extent(axis);
    const index_t stride = view.byte_stride(axis);
    std::vector<index_t> deeper;
    deeper.reserve(found.size() * extent);
    for (const index_t first : found) {
      for (index_t i = 0; i < extent; ++i) deeper.push_back(first + i * stride);
    }
    found = std::move(deeper);
  }
}

slices::slices(const sw::any_view& view, std::optional<int> axis)
    : slices(view, axis ? (*axis + view.rank()) % view.rank() : 0,
             axis ? (*axis + view.rank()) % view.rank() + 1 : view.rank()) {}

void slices::assign(index_t slice, const slices& from, index_t from_slice) const {
  for (index_t i = 0; slice < size() && i < width(); ++i) {
    std::memcpy(at(slice, i), from.at(from_slice, i), format_.size());
  }
}

void slices::assign(index_t slice, index_t integer) const {
  if (slice < size()) std::memcpy(at(slice), &integer, format_.size());
}

std::vector<index_t> read_integers(const sw::any_view& view) {
  const slices elements{view};
  std::vector<index_t> integers(elements.size());
  for (index_t i = 0; i < elements.size(); ++i) {
    integers[i] = static_cast<index_t>(number_at(elements.at(i), elements.dtype()));
  }
  return integers;
}
