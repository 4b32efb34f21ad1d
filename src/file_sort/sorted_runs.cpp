#include "file_sort/sorted_runs.hpp"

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

sorted_runs::sorted_runs(index_t element_size, const ordering& order, bool stable,
                         spill_place spill)
    : keys_(order.keys), spill_(std::move(spill)), file_(spill_.folder, element_size) {
  for (const key_field& key : keys_) {
    key_orders_.emplace_back(key.number.type, order.options_for(key), stable);
  }
}

void sorted_runs::add(const npy::buffer& run) {
  const index_t begin = file_.size();
  spill_.into(file_)(run);
  runs_.push_back({begin, file_.size()});
}

void sorted_runs::merge(index_t capacity, const sorter& sort, const npy::sink& to) && {
  const std::size_t most_runs =
      std::clamp<index_t>(capacity * file_.element_size() / least_front_bytes, 2, capacity);
  while (runs_.size() > most_runs) {
    npy::scratch_file next{spill_.folder, file_.element_size()};
    std::vector<index_range> longer;
    for (std::size_t first = 0; first < runs_.size(); first += most_runs) {
      const index_t begin = next.size();
      merge_some({&runs_[first], std::min(most_runs, runs_.size() - first)}, capacity, sort,
                 spill_.into(next));
      longer.push_back({begin, next.size()});
    }
    file_ = std::move(next);
    runs_ = std::move(longer);
  }
  merge_some(runs_, capacity, sort, to);
}

std::vector<detail::host_order::code> sorted_runs::codes_at(index_t position) const {
  std::vector<detail::host_order::code> codes;
  codes.reserve(key_orders_.size());
  for (const key_field& key : keys_) {
    std::array<std::byte, size_of(dtype::complex128)> bytes{};
    file_.read_member(position, key.offset, bytes.data(), key.number.size);
    convert_byte_order(key.number, bytes.data(), key.number.size);
    codes.push_back(key_orders_[codes.size()](bytes.data()));
  }
  return codes;
}

void sorted_runs::merge_some(std::span<index_range> runs, index_t capacity, const sorter& sort,
                             const npy::sink& to) const {
  const index_t size = file_.element_size();
  const auto is_left = [](index_range run) { return run.size() > 0; };
  while (const index_t left = std::ranges::count_if(runs, is_left)) {
    npy::buffer piece{capacity * size};
    index_t filled = 0;
    take_fronts(
        runs, capacity / left, [&](index_t position) { return codes_at(position); },
        [&](index_range front) {
          file_.read(front.begin, piece.data() + filled * size, front.size());
          filled += front.size();
        });
    piece.resize(filled * size);
    to(sort(std::move(piece)));
  }
}

}  // namespace stridewise::file_sort
