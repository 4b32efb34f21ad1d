#include "file_sort/in_pieces.hpp"

#include "algorithms/sort/steps.hpp"
#include "file_sort/merge_sort.hpp"
#include "file_sort/numbered_keys.hpp"
#include "file_sort/transpose.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

namespace stridewise::file_sort {
namespace {

/// Of segments, in one read or one piece.
constexpr index_t most_offsets = 1 << 14;

/// Calls `take` with each offset, once it has been checked.
void for_each_offset(npy::reader& offsets, index_t length,
                     const std::function<void(index_t)>& take) {
  const index_t count = count_of(offsets.head());
  index_t previous = 0;
  for (index_t first = 0; first < count; first += most_offsets) {
    const index_t size = std::min(most_offsets, count - first);
    const npy::contents batch{{npy::element{offsets.head()}, {size}}, offsets.read(size)};
    const detail::segment_offsets numbers = detail::describe_offsets(batch.view());
    for (index_t i = 0; i < size; ++i) {
      const index_t offset = numbers[i];
      if (!detail::index_range{previous, offset}.fits(length)) {
        detail::report(
            {{detail::fault::bad_offset, numbers.is_signed, offset, length, first + i, previous},
             "sort"});
      }
      take(previous = offset);
    }
  }
}

npy::contents as_contents(const std::vector<index_t>& offsets) {
  npy::contents copied{{npy::number(dtype::int64), {std::ssize(offsets)}}};
  std::memcpy(copied.view().data(), offsets.data(), copied.size_in_bytes());
  return copied;
}

void add_to_each(const npy::contents& indices, index_t amount) {
  detail::with_unsigned(indices.head().size, [&]<class Index>(Index) {
    for (Index& index : indices.view().as<Index>()) index += static_cast<Index>(amount);
  });
}

}  // namespace

in_pieces::in_pieces(in_memory sort, const npy::header& elements, const footprint& budget,
                     spill_place spill)
    : sort_(std::move(sort)),
      elements_{
          {elements.type, elements.size, elements.swapped}, elements.shape, elements.fortran_order},
      passing_bytes_(budget.eighths(1).host),
      budget_(budget.eighths(7)),
      spill_(std::move(spill)) {}

npy::header in_pieces::shaped(std::vector<index_t> shape) const {
  return {npy::element{elements_}, std::move(shape)};
}

void in_pieces::pass_on(const npy::source& from, index_t count, index_t size,
                        const npy::sink& to) const {
  pour(from, count, std::max<index_t>(passing_bytes_ / size, 1), to);
}

void in_pieces::sort_along(int axis, const npy::source& from, const npy::sink& to) const {
  const auto product = [](auto first, auto last) {
    return std::reduce(first, last, index_t{1}, std::multiplies{});
  };
  const auto length = elements_.shape.begin() + axis;
  lanes shape{product(elements_.shape.begin(), length), *length,
              product(length + 1, elements_.shape.end())};
  if (elements_.fortran_order) std::swap(shape.tables, shape.columns);
  const npy::header result = sort_.result_of(elements_);
  if (result.fortran_order == elements_.fortran_order) return sort_lanes(shape, from, to);

  npy::scratch_file file{spill_.folder, result.size};
  sort_lanes(shape, from, spill_.into(file));
  file = transpose(file, {result.shape.rbegin(), result.shape.rend()}, passing_bytes_, spill_);
  pass_on(file.from_start(), file.size(), result.size, to);
}

void in_pieces::sort_lanes(lanes shape, const npy::source& from, const npy::sink& to) const {
  const auto tables = [&](index_t count) { return shaped({count, shape.length, shape.columns}); };
  const index_t batch = most_that_fit(
      shape.tables, [&](index_t count) { return sort_.fits(budget_, tables(count), 1); });
  if (batch > 0) {
    const npy::source sorted = [&](index_t count) {
      return sort_.run({tables(count), from(count_of(tables(count)))}, 1).release();
    };
    return pour(sorted, shape.tables, batch, to);
  }
  for (index_t table = 0; table < shape.tables; ++table) {
    shape.columns == 1 ? sort_long_lane(budget_, shape.length, 0, from, to)
                       : sort_large_table(shape, from, to);
  }
}

void in_pieces::sort_large_table(lanes shape, const npy::source& from, const npy::sink& to) const {
  // Each file replaces the one that it was made from, so there are never more than three.
  npy::scratch_file file{spill_.folder, elements_.size};
  pass_on(from, shape.length * shape.columns, elements_.size, spill_.into(file));
  file = transpose(file, {shape.length, shape.columns}, passing_bytes_, spill_);

  npy::scratch_file sorted{spill_.folder, sort_.result_of(elements_).size};
  sort_lanes({shape.columns, shape.length, 1}, file.from_start(), spill_.into(sorted));
  file = std::move(sorted);

  file = transpose(file, {shape.columns, shape.length}, passing_bytes_, spill_);
  pass_on(file.from_start(), file.size(), file.element_size(), to);
}

void in_pieces::sort_long_lane(const footprint& budget, index_t length, index_t first_index,
                               const npy::source& from, const npy::sink& to) const {
  if (!sort_.index_type) {
    return merge_sort{*sort_.q, sort_.order, elements_, budget, spill_}.run(from, length, to);
  }
  const numbered_keys pairs{elements_, sort_.order, *sort_.index_type, passing_bytes_};
  merge_sort{*sort_.q, pairs.order(), pairs.type(), budget, spill_}.run(
      pairs.made_of(from, first_index), length, pairs.indices_to(to));
}

void in_pieces::sort_segments(npy::reader& offsets, const npy::source& from,
                              const npy::sink& to) const {
  // The queue keeps the scratch of one kind of piece while the other kind is in memory.
  const footprint half = budget_.eighths(4);
  const npy::header batch_offsets{npy::number(dtype::int64), {most_offsets}};
  const index_t length = elements_.shape.front();
  const index_t capacity =
      std::max<index_t>(1, most_that_fit(length, [&](index_t count) {
                          return sort_.fits(half, shaped({count}), 0, &batch_offsets);
                        }));

  index_t done = 0;
  // Of the short segments that start at `done`, and counted from there.
  std::vector<index_t> batch{0};
  const auto write_up_to = [&](index_t end) {
    while (done < end) {
      const index_t count = std::min(end - done, capacity);
      const npy::contents own = as_contents(std::exchange(batch, {0}));
      npy::contents result = sort_.run({shaped({count}), from(count)}, 0, &own);
      if (sort_.index_type) add_to_each(result, done);
      to(std::move(result).release());
      done += count;
    }
  };

  bool is_first = true;
  for_each_offset(offsets, length, [&](index_t end) {
    if (std::exchange(is_first, false)) return write_up_to(end);
    const index_t begin = done + batch.back();
    if (end == begin) return;
    if (end - done > capacity || std::ssize(batch) == most_offsets) write_up_to(begin);
    if (end - begin <= capacity) return batch.push_back(end - done);
    sort_long_lane(half, end - begin, begin, from, to);
    done = end;
  });
  write_up_to(length);
}

}  // namespace stridewise::file_sort
