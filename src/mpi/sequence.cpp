#include "mpi/sequence.hpp"

#include "algorithms/sort/checks.hpp"
#include "algorithms/sort/steps.hpp"
#include "core/layout/derived_views.hpp"
#include "core/runtime/overlap.hpp"

#include <stridewise/copy.hpp>

#include <algorithm>
#include <functional>
#include <string_view>

namespace stridewise::detail::mpi {
namespace {

constexpr index_t absent = -1;

/// A rank's arguments, as it tells them to the others.
struct statement {
  index_t size = 0;
  index_t key_offset = absent;
  index_t key_type = 0;
  index_t value_type = absent;
  index_t value_bytes = 0;
  index_t order = 0;
  index_t nans = 0;
  index_t first_bit = 0;
  index_t end_bit = 0;
  index_t offsets_hash = absent;
};

/// Offsets of any integer type, in host memory.
class host_offsets {
 public:
  host_offsets() = default;
  host_offsets(queue& q, const any_const_view& offsets)
      : bytes_(offsets.size() * offsets.element_size()) {
    const any_view copied{bytes_.data(), offsets.format(), {offsets.size()}};
    detail::copy(q, offsets, copied);
    reader_ = describe_offsets(copied);
  }

  std::vector<index_t> widened() const {
    std::vector<index_t> all(reader_.count + 1);
    for (index_t i = 0; i <= reader_.count; ++i) all[i] = reader_[i];
    return all;
  }

  void check(const char* call, index_t length) const {
    for (index_t i = 0; i <= reader_.count; ++i) {
      if (!reader_.up_to(i).fits(length)) report({reader_.fault_at(i, length), call});
    }
  }

 private:
  std::vector<std::byte> bytes_;
  segment_offsets reader_;
};

/// FNV-1a on whole offsets, with a shift that carries high bits down. It is never `absent`.
index_t hash_of(const std::vector<index_t>& offsets) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const index_t offset : offsets) {
    hash = (hash ^ hash >> 32 ^ static_cast<std::uint64_t>(offset)) * 0x100000001B3;
  }
  return static_cast<index_t>(hash >> 1);
}

void check_own(const backend& device, const sort_call& call) {
  if (call.keys.rank() != 1) {
    checker{call.name, device}.refuse("keys has shape ", describe_shape(layout_of(call.keys)),
                                      " but must have one axis");
  }
  check_sort(device, call);
}

index_t offset_in_value(const sort_call& call) {
  if (!call.values || call.values->empty()) return absent;
  const any_view whole = fold_trailing_axes(*call.values, 1);
  if (whole.rank() != 1 || !lies_inside(call.keys, whole)) return absent;
  return distance(layout_of(whole).origin, layout_of(call.keys).origin).value_or(absent);
}

statement state(const sort_call& call, const std::vector<index_t>& offsets) {
  const sort_options& options = call.options;
  return {.size = call.keys.size(),
          .key_offset = offset_in_value(call),
          .key_type = static_cast<index_t>(call.keys.dtype()),
          .value_type = call.values ? static_cast<index_t>(call.values->dtype()) : absent,
          .value_bytes = value_bytes(call),
          .order = static_cast<index_t>(options.order),
          .nans = static_cast<index_t>(options.nans),
          .first_bit = options.bits.begin,
          .end_bit = std::min<index_t>(options.bits.end, 8 * call.keys.element_size()),
          .offsets_hash = options.segments ? hash_of(offsets) : absent};
}

void check_agreement(const statement& own, const statement& first) {
  const auto keys = [](const statement& said) {
    return name_of(static_cast<dtype>(said.key_type));
  };
  const auto values = [](const statement& said) {
    if (said.value_type == absent) return std::string{"absent"};
    return message(name_of(static_cast<dtype>(said.value_type)), " with ", said.value_bytes,
                   " bytes a key");
  };
  require<type_error>(own.key_type == first.key_type, "keys has type ", keys(own), ", but ",
                      keys(first), " on rank 0");
  require<type_error>(values(own) == values(first), "values is ", values(own), ", but ",
                      values(first), " on rank 0");
  const auto same = [&](const char* option, auto... members) {
    require(((own.*members == first.*members) && ...), option,
            " differs from that of rank 0, but all ranks need the same");
  };
  same("order", &statement::order);
  same("nans", &statement::nans);
  same("bits", &statement::first_bit, &statement::end_bit);
  same("segments", &statement::offsets_hash);
}

std::optional<index_t> common_key_offset(const std::vector<statement>& all) {
  std::optional<index_t> common;
  for (const statement& said : all) {
    if (said.size == 0) continue;
    if (said.key_offset == absent || said.key_offset != common.value_or(said.key_offset)) return {};
    common = said.key_offset;
  }
  return common;
}

}  // namespace

index_range sequence::segment_across(index_t boundary) const {
  const auto end = std::ranges::lower_bound(offsets, boundary);
  if (end == offsets.begin() || end == offsets.end() || *end == boundary) {
    return {boundary, boundary};
  }
  return {end[-1], *end};
}

std::vector<index_t> sequence::offsets_within(index_range part) const {
  const auto first = std::ranges::lower_bound(offsets, part.begin);
  const auto last = std::ranges::upper_bound(offsets, part.end);
  std::vector<index_t> own(first - (first == offsets.begin() ? 0 : 1),
                           last + (last == offsets.end() ? 0 : 1));
  for (index_t& offset : own) offset = part.local(offset);
  return own;
}

index_t value_bytes(const sort_call& call) {
  if (!call.values) return 0;
  return resized(*call.values, 0, 1).size() * call.values->element_size();
}

sequence agree_on_sequence(group& ranks, queue& q, const sort_call& call) {
  sequence whole;
  host_offsets offsets;
  std::vector<statement> all;
  ranks.together([&] {
    check_own(*backend_of(q), call);
    if (call.options.segments) {
      offsets = host_offsets{q, *call.options.segments};
      whole.offsets = offsets.widened();
    }
    all.resize(ranks.size());
    all[ranks.rank()] = state(call, whole.offsets);
  });
  ranks.gather(std::span{all});
  ranks.together([&] {
    check_agreement(all[ranks.rank()], all.front());
    whole.starts = {0};
    for (const statement& said : all) whole.starts.push_back(whole.starts.back() + said.size);
    whole.key_offset = common_key_offset(all);
    if (call.options.segments) return offsets.check(call.name, whole.starts.back());
    whole.offsets = {0, whole.starts.back()};
  });
  return whole;
}

}  // namespace stridewise::detail::mpi
