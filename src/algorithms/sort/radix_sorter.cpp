#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"

#include <stridewise/radix_sorter.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace stridewise::detail {
namespace {

constexpr const char* sorter_name = "radix_sorter";

index_t scratch_for(backend& device, const sort_call& call) {
  return pipeline::rehearse(device, [&](const pipeline& work) { sort_steps(work, call); });
}

/// The most scratch that any call with `size` elements can need. It plans a call of each kind that
/// takes its own route, on views that are never read.
index_t worst_scratch_bytes(backend& device, index_t size, element_format key,
                            std::optional<element_format> value) {
  alignas(16) static std::byte somewhere[2];
  // Keys and values take turns, so the two neither overlap nor are dense.
  const index_t gap = 16;
  const index_t stride = gap + (value ? value->size() + gap - 1 : gap) / gap * gap;
  const auto spread = [&](index_t offset, element_format format) {
    const address origin = address_of(somewhere) + offset;
    return any_view{any_layout::strided(origin, format.size(), 1, &size, &stride), format};
  };

  index_t worst = 0;
  const auto consider = [&](const any_view& keys, const std::optional<any_view>& values) {
    // Leaving out a bit asks for a stable sort, and one or two bytes can have a method of their
    // own.
    for (const bit_range bits :
         {bit_range{}, bit_range{.begin = 1}, bit_range{1, 8}, bit_range{1, 16}}) {
      sort_call call{sorter_name, {.axis = 0, .bits = bits}, keys, keys, {}, values};
      worst = std::max(worst, scratch_for(device, call));
      // Offsets that overlap the keys, and offsets that do not.
      for (const index_t distance : {index_t{0}, -2 * gap}) {
        const index_t none = 0;
        const address origin = layout_of(keys).origin + distance;
        call.options.segments = {any_layout::strided(origin, 1, 1, &size, &none), dtype::uint8};
        worst = std::max(worst, scratch_for(device, call));
      }
    }
  };
  for (const index_t misalignment : {0, 1}) {
    consider(spread(misalignment, key), {});
    if (!value) continue;
    consider(spread(misalignment, key), spread(gap, *value));
    if (value->size() >= key.size()) {
      consider(spread(gap + misalignment, key), spread(gap + misalignment, *value));
    }
  }
  return worst;
}

void check_argument(const checker& check, const argument& checked, element_format expected) {
  if (checked.view.rank() != 1) {
    check.refuse(checked.name, " has rank ", checked.view.rank(), " but must have rank 1");
  }
  if (checked.view.format() != expected) {
    check.refuse_type(checked, " but the sorter was made for ", describe(expected));
  }
}

}  // namespace

sorter::sorter(queue& q, index_t max_size, element_format key, std::optional<element_format> value)
    : backend_(backend_of(q)), max_size_(max_size), key_(key), value_(value) {
  require(max_size >= 0, sorter_name, ": max_size is ", max_size, " but must not be negative");
  if (max_size > (index_t{1} << 54) / (key.size() + (value ? value->size() : 0))) {
    throw out_of_memory(
        message(sorter_name, ": no memory can hold scratch for ", max_size, " keys"));
  }
  // A single element is dense and aligned whatever its stride, so it would hide the worst case.
  const index_t size = std::max<index_t>(max_size, 2);
  // A method that needs more scratch than the next one ends at a power of two.
  const auto power = static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(size)));
  scratch_bytes_ = std::max(worst_scratch_bytes(*backend_, size, key, value),
                            worst_scratch_bytes(*backend_, power, key, value));
  scratch_ = keep_scratch(sorter_name, *backend_, scratch_bytes_);
}

sorter& sorter::operator=(sorter&& other) noexcept {
  // The old scratch goes first, while the stream that it belongs to still exists.
  scratch_ = std::exchange(other.scratch_, {});
  backend_ = std::exchange(other.backend_, {});
  max_size_ = other.max_size_;
  key_ = other.key_;
  value_ = other.value_;
  scratch_bytes_ = other.scratch_bytes_;
  return *this;
}

void sorter::sort(const any_view& keys, const std::optional<any_view>& values,
                  const sort_options& options) {
  require(backend_ != nullptr, sorter_name, ": it was moved from");
  const checker check{sorter_name, *backend_};
  check_argument(check, {"keys", keys}, key_);
  if (values && value_) check_argument(check, {"values", *values}, *value_);
  if (keys.size() > max_size_) {
    check.refuse("keys has ", keys.size(), " elements but max_size is ", max_size_);
  }
  sort_call call{sorter_name, options, keys, keys, {}, values};
  call.options.axis = check_sort(*backend_, call);
  if (const index_t needed = scratch_for(*backend_, call); needed > scratch_bytes_) {
    throw out_of_memory(message(sorter_name, ": the call needs ", needed,
                                " bytes of scratch but the sorter holds ", scratch_bytes_));
  }
  pipeline::perform(sorter_name, *backend_, scratch_.start,
                    [&](const pipeline& work) { sort_steps(work, call); });
}

}  // namespace stridewise::detail
