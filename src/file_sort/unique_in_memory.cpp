#include "file_sort/unique_in_memory.hpp"

#include "algorithms/compact/reduce_by_key.hpp"
#include "algorithms/compact/unique.hpp"
#include "algorithms/joined_axes.hpp"
#include "file_sort/resident.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace stridewise::file_sort {
namespace {

constexpr dtype count_type = dtype::int64;

}  // namespace

unique_in_memory::unique_in_memory(device where, dtype key_type, bool has_counts)
    : q_(where), key_{npy::number(key_type)}, entry_(key_.number) {
  if (!has_counts) return;
  // With both members aligned to their sizes, the library need not stage them.
  const index_t half = std::max(key_.number.size, size_of(count_type));
  count_ = key_field{npy::number(count_type), half};
  entry_ = {.size = 2 * half};
}

npy::buffer unique_in_memory::run(const npy::contents& piece) {
  npy::contents entries{room_for_entries(piece.head())};
  const npy::contents found{{npy::number(count_type), {1}}};
  const resident placed_piece = resident::upload(q_, piece);
  const resident placed_entries{q_, entries};
  const resident placed_found{q_, found};

  const any_view& from = placed_piece.view();
  const any_view& to = placed_entries.view();
  if (is_opaque(piece.head())) {
    reduce_by_key(q_, keys_in(from), counts_in(from), keys_in(to), counts_in(to),
                  placed_found.view(), op::sum);
  } else {
    stridewise::unique(q_, from, keys_in(to), placed_found.view(), outputs_in(to));
  }

  placed_found.download(q_);
  const index_t distinct = found.view().as<std::int64_t>()[0];
  placed_entries.download_first(q_, distinct);
  npy::buffer result = std::move(entries).release();
  result.resize(distinct * entry_.size);
  return result;
}

bool unique_in_memory::fits(const footprint& budget, const npy::header& piece) {
  // This also keeps the sums below within 64 bits, whatever a header claims.
  if (data_bytes(piece) > budget.host) return false;
  if (count_of(piece) == 0) return true;
  const index_t operand_bytes = data_bytes(piece) + data_bytes(room_for_entries(piece));
  return footprint_on(q_.device(), 0, operand_bytes, rehearse(piece)).within(budget);
}

npy::header unique_in_memory::room_for_entries(const npy::header& piece) const {
  const index_t size = key_.number.size;
  const index_t possible_keys = size < 8 ? index_t{1} << 8 * size : INT64_MAX;
  return {entry_, {std::min(count_of(piece), possible_keys)}};
}

any_view unique_in_memory::keys_in(const any_view& entries) const {
  return entries.field(key_.offset, key_.number.type);
}

any_view unique_in_memory::counts_in(const any_view& entries) const {
  return entries.field(entry_.size / 2, count_type);
}

unique_options unique_in_memory::outputs_in(const any_view& entries) const {
  return count_ ? unique_options{.counts = counts_in(entries)} : unique_options{};
}

/// Plans the work of `run`, and returns the bytes of its operands and its scratch.
index_t unique_in_memory::rehearse(const npy::header& piece) {
  detail::backend& device = *detail::backend_of(q_);
  return detail::pipeline::rehearse(device, [&](detail::pipeline work) {
    const auto reserve = [&](const npy::header& model) {
      return work.reserve(view_in(model, {nullptr, data_bytes(model)}), {model.type, model.size});
    };
    const any_view from = reserve(piece);
    const any_view to = reserve(room_for_entries(piece));
    const any_view found = work.reserve(count_type, {1});
    if (is_opaque(piece)) {
      const detail::arithmetic sum =
          detail::make_arithmetic(op::sum, count_type, count_type, device.narrowest_accumulator());
      return reduce_by_key_steps(work, keys_in(from), counts_in(from), keys_in(to), counts_in(to),
                                 found, sum);
    }
    const any_const_view keys = flattened(work, from);
    unique_steps(work, keys, 0, keys_in(to), found, outputs_in(to));
  });
}

}  // namespace stridewise::file_sort
