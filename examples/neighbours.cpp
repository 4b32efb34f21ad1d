// Lists the particles within a radius of each particle, itself included, by sorting them into the
// cells of a grid. It has no kernel of its own, so it runs on every device.

#include <stridewise/stridewise.hpp>

#include <iostream>
#include <random>
#include <vector>

namespace sw = stridewise;

namespace {

constexpr int size = 1000;
constexpr int radius = 32;  // Also the side of a cell.
constexpr int box = 16 * radius;
constexpr int side = box / radius + 2;  // Of the grid. The cells along its border stay empty.

/// The neighbours of particle i lie from `offsets[i]` to before `offsets[i + 1]`.
struct neighbour_lists {
  std::vector<int> offsets;
  std::vector<int> neighbours;
};

sw::array<int> upload(sw::queue& q, const std::vector<int>& host) {
  sw::array<int> result{q, host.size()};
  sw::copy(q, host, result);
  return result;
}

std::vector<int> download(sw::queue& q, sw::view<const int> from) {
  std::vector<int> host(from.size());
  sw::copy(q, from, host);
  return host;
}

/// Adds or multiplies element by element, as the reduction of two rows.
void combine(sw::queue& q, const sw::any_view& to, sw::op op, const sw::any_const_view& other) {
  sw::array<int, 2> rows{q, {2, to.size()}};
  sw::copy(q, to, sw::any_view{rows}.row(0).reshaped(to.extents()));
  sw::copy(q, other.broadcast(to.extents()), sw::any_view{rows}.row(1).reshaped(to.extents()));
  sw::reduce(q, rows, to.reshaped({-1}), op, {.axis = 0});
}

/// The number of the cell that each point lies in.
sw::array<int> find_cells(sw::queue& q, sw::view<const int, 2> points) {
  std::vector<int> walls(side - 2);
  for (int i = 0; i < side - 2; ++i) walls[i] = i * radius;
  sw::array<int, 2> places{q, points.extents()};
  sw::searchsorted(q, upload(q, walls), points, places, {.side = sw::side::right});
  combine(q, places, sw::op::product, upload(q, {side, 1}).view());
  sw::array<int> cells{q, size};
  sw::reduce(q, places, cells, sw::op::sum, {.axis = 1});
  return cells;
}

/// A row for each cell, which holds its particles and is padded with `size`.
sw::array<int, 2> fill_grid(sw::queue& q, sw::view<const int> cells) {
  sw::array<int> places{q, size};
  sw::array<int> particles{q, size};
  sw::sort_with_indices(q, cells, places, particles);

  sw::array<int> counts{q, side * side};
  sw::array<int> starts{q, side * side};
  sw::array<int> fullest{q, 1};
  sw::bincount(q, cells, counts);
  sw::scan(q, counts, starts, sw::op::sum, {.exclusive = true});
  sw::reduce(q, counts, fullest, sw::op::max);

  sw::array<int> slots{q, size};  // Each particle's place within its cell.
  sw::fill(q, slots, 1);
  sw::scan(q, slots, slots, sw::op::sum, {.exclusive = true, .segments = starts});
  combine(q, places, sw::op::product, fullest);
  combine(q, places, sw::op::sum, slots);
  sw::array<int, 2> grid{q, {side * side, download(q, fullest.view())[0]}};
  sw::fill(q, grid, size);
  sw::scatter(q, particles, places, grid.view().reshaped({-1}));
  return grid;
}

/// The last of the points is far from all others, and stands for the grid's padding.
neighbour_lists search(sw::queue& q, sw::view<const int, 2> points) {
  const auto own = points.slice(0, 0, size);
  const sw::array<int> cells = find_cells(q, own);
  const sw::array<int, 2> grid = fill_grid(q, cells.view());

  sw::array<int, 2> around{q, {size, 9}};
  sw::copy(q, cells.view().reshaped({size, 1}).broadcast({size, 9}), around);
  combine(q, around, sw::op::sum,
          upload(q, {-side - 1, -side, -side + 1, -1, 0, 1, side - 1, side, side + 1}).view());
  sw::array<int, 3> candidates{q, {size, 9, grid.extent(1)}};
  sw::take(q, grid, around, candidates, {.axis = 0});

  sw::array<int, 4> gaps{q, {size, 9, grid.extent(1), 2}};
  sw::take(q, points, candidates, gaps, {.axis = 0});
  combine(q, gaps, sw::op::product, upload(q, {-1}).view());
  combine(q, gaps, sw::op::sum, own.reshaped({size, 1, 1, 2}));
  combine(q, gaps, sw::op::product, gaps);
  sw::array<int, 3> is_near{q, candidates.extents()};
  sw::reduce(q, gaps, is_near, sw::op::sum, {.axis = -1});
  // In a descending table of one key, a lesser value has position 1, and any other has 0.
  sw::searchsorted(q, upload(q, {radius * radius}), is_near, is_near,
                   {.order = sw::order::descending});

  sw::array<int> neighbours{q, candidates.size()};
  sw::array<int> count{q, 1};
  sw::compress(q, is_near, candidates, neighbours, count);
  sw::array<int> offsets{q, size + 1};
  sw::fill(q, offsets, 0);
  sw::reduce(q, is_near, offsets.view().slice(0, 1, size + 1), sw::op::sum, {.axis = {1, 2}});
  sw::scan(q, offsets, offsets, sw::op::sum);
  sw::sort(q, neighbours, {.segments = offsets});
  return {download(q, offsets.view()),
          download(q, neighbours.view().slice(0, 0, download(q, count.view())[0]))};
}

neighbour_lists search_with_a_loop(sw::view<const int, 2> points) {
  neighbour_lists found{{0}, {}};
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      const int x = points(i, 0) - points(j, 0);
      const int y = points(i, 1) - points(j, 1);
      if (x * x + y * y < radius * radius) found.neighbours.push_back(j);
    }
    found.offsets.push_back(static_cast<int>(found.neighbours.size()));
  }
  return found;
}

}  // namespace

int main() {
  std::mt19937 random{1};
  std::vector<int> coordinates(2 * (size + 1), -2 * radius);
  for (int i = 0; i < 2 * size; ++i) coordinates[i] = static_cast<int>(random() % box);
  const neighbour_lists expected = search_with_a_loop(sw::view{coordinates.data(), {size, 2}});

  for (const sw::device& device : sw::device::all()) {
    sw::queue q{device};
    const sw::array<int> points = upload(q, coordinates);
    const neighbour_lists found = search(q, points.view().reshaped({size + 1, 2}));
    std::cout << device.id() << " finds " << found.neighbours.size() << " neighbours\n";
    if (found.offsets != expected.offsets || found.neighbours != expected.neighbours) return 1;
  }
}
