#include "file_sort/in_memory.hpp"

#include "algorithms/sort/steps.hpp"
#include "file_sort/resident.hpp"

#include <stridewise/stridewise.hpp>

#include <span>
#include <utility>
#include <vector>

namespace stridewise::file_sort {
namespace {

/// What the device works on.
struct operands {
  std::vector<any_view> keys;
  std::optional<any_view> indices;
  std::optional<any_view> offsets;
};

/// The library's call for one key, or the options for several.
detail::sort_call call_for(const ordering& order, const operands& views, int axis) {
  detail::sort_call call{views.indices ? "argsort" : "sort", order.options_for(order.keys.front()),
                         views.keys.front()};
  call.options.axis = axis;
  call.options.segments = views.offsets;
  call.indices = views.indices;
  if (!views.indices) call.sorted = views.keys.front();
  return call;
}

std::vector<sort_key> ranked(const ordering& order, const operands& views) {
  std::vector<sort_key> keys;
  keys.reserve(views.keys.size());
  for (const any_view& view : views.keys) {
    keys.emplace_back(view, order.keys[keys.size()].order, order.nans);
  }
  return keys;
}

/// Writes `indices`, or if there are none, sorts the one key in place.
void sort_on_device(const in_memory& sort, std::span<const npy::contents> keys,
                    const npy::contents* indices, int axis, const npy::contents* offsets) {
  queue& q = *sort.q;
  std::vector<resident> placed;
  operands views;
  if (offsets != nullptr) views.offsets = placed.emplace_back(resident::upload(q, *offsets)).view();
  for (const npy::contents& key : keys) {
    views.keys.push_back(placed.emplace_back(resident::upload(q, key)).view());
  }
  if (indices != nullptr) views.indices = placed.emplace_back(q, *indices).view();

  const detail::sort_call call = call_for(sort.order, views, axis);
  if (views.indices && keys.size() > 1) {
    argsort_by(q, ranked(sort.order, views), *views.indices, {axis, call.options.segments});
  } else {
    detail::sort(q, call);
  }
  placed.back().download(q);
}

std::vector<npy::contents> extract_keys(const npy::contents& records, const ordering& order) {
  std::vector<npy::contents> keys;
  keys.reserve(order.keys.size());
  for (const key_field& key : order.keys) keys.push_back(extract(records, key));
  return keys;
}

/// Of the indices that the device finds, if it finds any.
std::optional<npy::header> indices_for(const in_memory& sort, const npy::header& elements) {
  if (!sort.index_type && !is_opaque(elements)) return {};
  const dtype narrowest = count_of(elements) <= index_t{1} << 32 ? dtype::uint32 : dtype::uint64;
  return npy::header{npy::number(sort.index_type.value_or(narrowest)), elements.shape};
}

/// Plans the work of `sort_on_device`, and returns the bytes of its operands and its scratch.
index_t rehearse(const in_memory& sort, const npy::header& elements, int axis,
                 const npy::header* offsets) {
  return detail::pipeline::rehearse(*detail::backend_of(*sort.q), [&](detail::pipeline work) {
    const auto reserve = [&](const npy::header& model, dtype type) {
      return work.reserve(view_in(model, {nullptr, data_bytes(model)}), type);
    };
    operands views;
    for (const key_field& key : sort.order.keys) {
      views.keys.push_back(reserve(elements, key.number.type));
    }
    if (const auto indices = indices_for(sort, elements)) {
      views.indices = reserve(*indices, indices->type);
    }
    if (offsets != nullptr) views.offsets = reserve(*offsets, offsets->type);

    const detail::sort_call call = call_for(sort.order, views, axis);
    if (!views.indices || views.keys.size() == 1) return sort_steps(work, call);
    argsort_by_steps(work, ranked(sort.order, views), *views.indices,
                     {axis, call.options.segments});
  });
}

}  // namespace

void in_memory::check() const {
  const key_field& key = order.keys.front();
  operands none{{any_view{nullptr, key.number.type, {0}}}, {}, {}};
  if (index_type) none.indices = any_view{nullptr, *index_type, {0}};
  detail::sort(*q, call_for(order, none, 0));
}

npy::header in_memory::result_of(const npy::header& elements) const {
  return index_type ? npy::header{npy::number(*index_type), elements.shape} : elements;
}

npy::contents in_memory::run(npy::contents elements, int axis, const npy::contents* offsets) const {
  const std::optional<npy::header> numbering = indices_for(*this, elements.head());
  if (!numbering) {
    sort_on_device(*this, {&elements, 1}, nullptr, axis, offsets);
    return elements;
  }
  npy::contents indices{*numbering};
  if (is_opaque(elements.head())) {
    sort_on_device(*this, extract_keys(elements, order), &indices, axis, offsets);
  } else {
    sort_on_device(*this, {&elements, 1}, &indices, axis, offsets);
  }
  if (index_type) return indices;

  // Records may be far larger than their keys, so they never leave the host.
  npy::contents sorted{elements.head()};
  queue host{device{"cpu"}};
  take_along_axis(host, elements.view(), indices.view(), sorted.view(), {axis});
  host.wait();
  return sorted;
}

bool in_memory::fits(const footprint& budget, const npy::header& elements, int axis,
                     const npy::header* offsets) const {
  const index_t offset_bytes = offsets != nullptr ? data_bytes(*offsets) : 0;
  // This also keeps the sums below within 64 bits, whatever a header claims.
  if (data_bytes(elements) > budget.host || offset_bytes > budget.host) return false;
  const index_t count = count_of(elements);
  if (count == 0) return true;

  index_t operand_bytes = offset_bytes;
  for (const key_field& key : order.keys) operand_bytes += count * key.number.size;
  if (const auto indices = indices_for(*this, elements)) operand_bytes += data_bytes(*indices);
  const index_t record_bytes =
      is_opaque(elements) ? data_bytes(elements) * (index_type ? 1 : 2) : 0;
  const index_t working = rehearse(*this, elements, axis, offsets);
  return footprint_on(q->device(), record_bytes, operand_bytes, working).within(budget);
}

}  // namespace stridewise::file_sort
