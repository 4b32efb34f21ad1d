#include "file_sort/merge_sort.hpp"

#include "algorithms/sort/steps.hpp"
#include "run_merge/take_fronts.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace stridewise::file_sort {
namespace {

using detail::index_range;

/// Smaller reads from many runs would cost more than a second pass.
constexpr index_t least_front_bytes = 64 << 10;

}  // namespace

merge_sort::merge_sort(queue& q, ordering order, npy::element type, const footprint& budget,
                       spill_place spill)
    : sort_{&q, std::move(order)},
      type_(std::move(type)),
      spill_(std::move(spill)),
      capacity_(most_that_fit(budget.host / type_.size, [&](index_t count) {
        return sort_.fits(budget, {type_, {count}}, 0);
      })) {
  detail::require<out_of_memory>(capacity_ >= 2, "too little memory to sort even two elements of ",
                                 type_.size, " bytes");
  for (const key_field& key : sort_.order.keys) {
    const sort_options options = sort_.order.options_for(key);
    const detail::sort_call alone{"sort", options, any_view{nullptr, key.number.type, {0}}};
    key_orders_.emplace_back(key.number.type, options, is_opaque(type_) || is_stable(alone));
  }
}

void merge_sort::run(const npy::source& from, index_t count, const npy::sink& to) const {
  const npy::source sorted_pieces = [&](index_t size) { return sorted(from(size)); };
  if (count <= capacity_) return to(sorted_pieces(count));

  npy::scratch_file file{spill_.folder, type_.size};
  pour(sorted_pieces, count, capacity_, spill_.into(file));
  std::vector<index_range> runs;
  for (index_t begin = 0; begin < count; begin += capacity_) {
    runs.push_back({begin, std::min(begin + capacity_, count)});
  }

  const std::size_t most_runs =
      std::clamp<index_t>(capacity_ * type_.size / least_front_bytes, 2, capacity_);
  while (runs.size() > most_runs) {
    npy::scratch_file next{spill_.folder, type_.size};
    std::vector<index_range> longer;
    for (std::size_t first = 0; first < runs.size(); first += most_runs) {
      const index_t begin = next.size();
      merge(file, {&runs[first], std::min(most_runs, runs.size() - first)}, spill_.into(next));
      longer.push_back({begin, next.size()});
    }
    file = std::move(next);
    runs = std::move(longer);
  }
  merge(file, runs, to);
}

npy::buffer merge_sort::sorted(npy::buffer piece) const {
  const index_t count = piece.size() / type_.size;
  return sort_.run({{type_, {count}}, std::move(piece)}, 0).release();
}

std::vector<detail::host_order::code> merge_sort::codes_at(const npy::scratch_file& file,
                                                           index_t position) const {
  std::vector<detail::host_order::code> codes;
  codes.reserve(key_orders_.size());
  for (const key_field& key : sort_.order.keys) {
    std::array<std::byte, size_of(dtype::complex128)> bytes{};
    file.read_member(position, key.offset, bytes.data(), key.number.size);
    convert_byte_order(key.number, bytes.data(), key.number.size);
    codes.push_back(key_orders_[codes.size()](bytes.data()));
  }
  return codes;
}

void merge_sort::merge(const npy::scratch_file& file, std::span<index_range> runs,
                       const npy::sink& to) const {
  const auto is_left = [](index_range run) { return run.size() > 0; };
  while (const index_t left = std::ranges::count_if(runs, is_left)) {
    npy::buffer piece{capacity_ * type_.size};
    index_t filled = 0;
    take_fronts(
        runs, capacity_ / left, [&](index_t position) { return codes_at(file, position); },
        [&](index_range front) {
          file.read(front.begin, piece.data() + filled * type_.size, front.size());
          filled += front.size();
        });
    piece.resize(filled * type_.size);
    to(sorted(std::move(piece)));
  }
}

}  // namespace stridewise::file_sort
