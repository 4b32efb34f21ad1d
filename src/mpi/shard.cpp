#include "mpi/shard.hpp"

#include "algorithms/sort/steps.hpp"
#include "core/layout/derived_views.hpp"
#include "core/runtime/overlap.hpp"
#include "mpi/reach.hpp"
#include "mpi/sequence.hpp"

#include <algorithm>

namespace stridewise::detail::mpi {

shard::shard(backend& device, const sort_call& call, const shard_needs& needs)
    : device_(device),
      call_(call),
      key_offset_(needs.key_offset),
      numbers_(nullptr, dtype::int64, {std::max(needs.most_probes, needs.most_offsets)}),
      probed_(nullptr, call.keys.format(), {needs.most_probes}) {
  if (size() == 0) return;
  const index_t bytes = pipeline::rehearse(device, [&](pipeline work) {
    lay_out(work);
    sort_steps(work, local_sort(0));
    sort_steps(work, local_sort(needs.most_offsets));
  });
  // MPI cannot reach memory from a stream's pool.
  scratch_ = (mpi_knows(device) ? keep_scratch : borrow_scratch)(call.name, device, bytes);
  pipeline::perform(call.name, device, scratch_.start, [&](pipeline work) {
    lay_out(work);
    work_ = std::make_unique<pipeline>(work);
  });
}

void shard::lay_out(pipeline& work) {
  columns_.clear();
  staged_.clear();
  if (!key_offset_ && call_.sorted) {
    const bool apart = !call_.values || !overlap(call_.keys, *call_.values);
    add_column(work, *call_.sorted, call_.keys.format(), apart);
  }
  if (call_.values && !call_.values->empty()) {
    add_column(work, fold_trailing_axes(*call_.values, 1), {dtype::opaque, value_bytes(call_)},
               true);
  }
  numbers_ = work.reserve(numbers_, numbers_.format());
  probed_ = work.reserve(probed_, probed_.format());

  pipeline between_sorts = work;
  for (column& each : columns_) {
    each.spare = between_sorts.reserve(each.elements, each.elements.format());
  }
}

void shard::add_column(pipeline& work, const any_view& callers, element_format format,
                       bool may_serve) {
  const bool dense = callers.rank() == 1 && callers.byte_stride(0) == format.size();
  const any_view elements = dense && may_serve ? callers : work.reserve(call_.keys, format, 0);
  if (!dense || !may_serve) staged_.push_back({callers, unfold_like(elements, callers)});
  columns_.push_back({elements, elements});
}

any_view shard::keys_in(const any_view& first) const {
  return first.field(key_offset_.value_or(0), call_.keys.format());
}

sort_call shard::local_sort(index_t offsets) const {
  sort_call call = call_;
  call.keys = *(call.sorted = keys_in(columns_.front().elements));
  if (value_bytes(call_) > 0) call.values = columns_.back().elements;
  call.options.axis = 0;
  call.options.segments.reset();
  if (offsets > 0) call.options.segments = numbers_.slice(0, 0, offsets);
  return call;
}

any_view shard::upload(std::span<const index_t> numbers) const {
  if (!numbers.empty()) {
    device_.transfer(address_of(numbers.data()), layout_of(numbers_).origin,
                     static_cast<index_t>(numbers.size_bytes()));
  }
  return numbers_.slice(0, 0, std::ssize(numbers));
}

void shard::load() const {
  for (const auto& [callers, own] : staged_) work().copy(callers, own);
}

void shard::sort(std::span<const index_t> offsets) const {
  if (size() > 0) sort_steps(work(), local_sort(upload(offsets).size()));
}

void shard::probe(std::span<const index_t> positions, std::byte* keys) const {
  const any_view found = probed_.slice(0, 0, std::ssize(positions));
  work().gather(keys_in(columns_.front().elements), upload(positions), found, 0);
  device_.transfer(layout_of(found).origin, address_of(keys), found.size() * found.element_size());
}

void shard::take_spare() const {
  for (const auto& [elements, spare] : columns_) work().copy(spare, elements);
}

void shard::store() const {
  for (const auto& [callers, own] : staged_) work().copy(own, callers);
  device_.wait();
}

}  // namespace stridewise::detail::mpi
