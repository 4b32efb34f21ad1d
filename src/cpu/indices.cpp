#include "cpu/indices.hpp"

#include "core/host/threads.hpp"
#include "cpu/lane_runs.hpp"
#include "cpu/numbers.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>

namespace stridewise::detail::cpu {
namespace {

fault first_bad_in(index_span indices, const indexed_axis& axis) {
  // An index is in range if it is from -wrap to extent - 1, and then neither term is negative.
  const auto wrap = static_cast<std::uint64_t>(axis.wrap);
  const auto last = static_cast<std::uint64_t>(axis.extent - 1);
  constexpr std::size_t group = 32;
  std::uint64_t signs = 0;
  with_wide_vectors([&] {
    std::uint64_t seen = 0;
    const auto look_at = [&](index_span some) {
      for (const std::uint64_t index : some) seen |= (index + wrap) | (last - index);
    };
    index_span rest = indices;
    for (; rest.size() >= group; rest = rest.subspan(group)) {
      prefetch_next_page(rest.data(), group * sizeof(rest[0]));
      look_at(rest.first(group));
    }
    look_at(rest);
    signs = seen;
  });
  if (signs >> 63 == 0) return {};
  for (const std::uint64_t bits : indices) {
    const auto index = static_cast<index_t>(bits);
    if (axis.position(index) < 0) return axis.out_of_range(index);
  }
  return {};
}

}  // namespace

index_reader::index_reader(const indexed_axis& axis, index_t stride)
    : type_(find_dtype(axis.is_signed ? number_kind::signed_ : number_kind::unsigned_,
                       axis.index_size)),
      stride_(stride) {}

index_span index_reader::read(const std::byte* first, index_t count) {
  return {numbers<std::uint64_t>{type_, stride_}.read(first, count, buffer_.data()),
          static_cast<std::size_t>(count)};
}

fault first_bad_index(const lanes& shape, const operand& indices, const indexed_axis& axis) {
  const int threads = std::min<int>(threads_for(shape.size() / 4), tuning::most_workers);
  std::array<fault, tuning::most_workers> found;
  parallel_for(threads, threads, [&](index_t part) {
    index_reader reader{axis, indices.stride};
    fault first;
    for_each_run(shape, part_of(shape.size(), part, threads), [&](index_t lane, index_range run) {
      const std::byte* const start = shape.start(indices, lane);
      for_each_block(run, index_reader::capacity, [&](index_range block) {
        if (first.kind != fault::none) return;
        first = first_bad_in(reader.read(start + block.begin * indices.stride, block.size()), axis);
      });
    });
    found[part] = first;
  });
  return *std::find_if(found.begin(), found.begin() + threads - 1,
                       [](const fault& own) { return own.kind != fault::none; });
}

}  // namespace stridewise::detail::cpu
