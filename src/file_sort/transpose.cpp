#include "file_sort/transpose.hpp"

#include "core/segments.hpp"

#include <stridewise/copy.hpp>

#include <algorithm>
#include <cmath>

namespace stridewise::file_sort {
namespace {

using detail::stretch;

/// Calls `move(position in the table, position in the tile, count)` for each part of a tile that
/// has no gaps in a row-major table.
template <class Move>
void for_each_part(stretch rows, stretch columns, index_t width, Move move) {
  if (columns.size() == width) return move(rows.begin * width, 0, rows.size() * width);
  for (index_t row = 0; row < rows.size(); ++row) {
    move((rows.begin + row) * width + columns.begin, row * columns.size(), columns.size());
  }
}

}  // namespace

npy::scratch_file transpose(const npy::scratch_file& table, index_t columns, index_t memory_bytes,
                            const spill_place& spill) {
  const index_t size = table.element_size();
  const index_t rows = table.size() / columns;
  // A square tile has the longest parts in both files, unless the table is narrower than it.
  const index_t area = std::max<index_t>(memory_bytes / 2 / size, 1);
  const auto side = static_cast<index_t>(std::sqrt(static_cast<double>(area)));
  const index_t tile_columns = std::min(columns, std::max(side, area / rows));
  const index_t tile_rows = std::min(rows, area / tile_columns);
  const npy::buffer tile{tile_rows * tile_columns * size};
  const npy::buffer turned{tile.size()};

  npy::scratch_file result{spill.folder, size};
  queue host{device{"cpu"}};
  const element_format format{dtype::opaque, size};
  for (index_t top = 0; top < rows; top += tile_rows) {
    for (index_t left = 0; left < columns; left += tile_columns) {
      const stretch down{top, std::min(top + tile_rows, rows)};
      const stretch across{left, std::min(left + tile_columns, columns)};
      for_each_part(down, across, columns, [&](index_t position, index_t own, index_t count) {
        table.read(position, tile.data() + own * size, count);
      });
      copy(host, any_view{tile.data(), format, {down.size(), across.size()}}.transposed(),
           any_view{turned.data(), format, {across.size(), down.size()}});
      for_each_part(across, down, rows, [&](index_t position, index_t own, index_t count) {
        result.write(position, turned.data() + own * size, count);
      });
      spill.wrote(down.size() * across.size() * size);
    }
  }
  return result;
}

}  // namespace stridewise::file_sort
