#include "mpi/splitters.hpp"

#include "mpi/tuning.hpp"

#include <algorithm>
#include <numeric>

namespace stridewise::detail::mpi {
namespace {

int digit_bits_for(int ranks) {
  int bits = tuning::widest_digit;
  while (bits > tuning::narrowest_digit && index_t{ranks} << bits > tuning::counts_per_round) {
    --bits;
  }
  return bits;
}

index_t middle_of(index_range range) { return std::midpoint(range.begin, range.end - 1); }

}  // namespace

splitter_search::splitter_search(group& ranks, const sequence& whole, const host_order& order,
                                 index_t key_size)
    : ranks_(ranks),
      order_(order),
      key_size_(key_size),
      digit_bits_(digit_bits_for(ranks.size())),
      searches_((ranks.size() - 1) * ((index_t{1} << digit_bits_) - 1)),
      counts_(searches_.size() + 1),
      positions_(searches_.size()),
      probed_(searches_.size() * key_size),
      cuts_(ranks.size() + 1) {
  const index_range part = whole.part_of(ranks.rank());
  cuts_.back() = part.size();
  for (int next = 1; next < ranks.size(); ++next) {
    const index_range segment = whole.segment_across(whole.starts[next]);
    open_.push_back({.next_rank = next,
                     .candidates = {part.local(segment.begin), part.local(segment.end)},
                     .wanted = whole.starts[next] - segment.begin});
  }
  close_finished();
}

std::span<const index_t> splitter_search::find_cuts(const shard& own) {
  for (int unknown = order_.width(); unknown > 0 && !open_.empty();) {
    const int bits = std::min(unknown, digit_bits_);
    unknown -= bits;
    take_digit(own, unknown, bits);
    close_finished();
  }
  if (!open_.empty()) share_out_ties();
  return cuts_;
}

void splitter_search::take_digit(const shard& own, int shift, int bits) {
  // Nothing lies below the digit 0, so entry d stands for the digit d + 1.
  const std::size_t entries = (std::size_t{1} << bits) - 1;
  const std::span searches{searches_.data(), open_.size() * entries};
  for (std::size_t i = 0; i < searches.size(); ++i) {
    const boundary& cut = open_[i / entries];
    searches[i] = {cut.prefix | host_order::code{i % entries + 1} << shift, cut.candidates};
  }
  ranks_.attempt([&] { run(searches, own); });

  const std::span counts{counts_.data(), searches.size() + 1};
  for (std::size_t i = 0; i < searches.size(); ++i) {
    counts[i] = searches[i].range.begin - open_[i / entries].candidates.begin;
  }
  ranks_.sum(counts);

  for (std::size_t first = 0; boundary& cut : open_) {
    const std::span below = counts.subspan(first, entries);
    const std::size_t digit = std::ranges::upper_bound(below, cut.wanted) - below.begin();
    cut.prefix |= host_order::code{digit} << shift;
    if (digit < entries) cut.candidates.end = searches[first + digit].range.begin;
    if (digit > 0) {
      cut.candidates.begin = searches[first + digit - 1].range.begin;
      cut.wanted -= below[digit - 1];
    }
    first += entries;
  }
}

/// The keys may be on a device, so all searches halve their ranges with one trip to it.
void splitter_search::run(std::span<search> searches, const shard& own) {
  while (true) {
    std::size_t count = 0;
    for (const search& each : searches) {
      if (each.range.size() > 0) positions_[count++] = middle_of(each.range);
    }
    if (count == 0) return;
    own.probe({positions_.data(), count}, probed_.data());

    const std::byte* key = probed_.data();
    for (auto& [code, range] : searches) {
      if (range.size() == 0) continue;
      range = order_(key) < code ? index_range{middle_of(range) + 1, range.end}
                                 : index_range{range.begin, middle_of(range)};
      key += key_size_;
    }
  }
}

void splitter_search::close_finished() {
  for (const boundary& cut : open_) cuts_[cut.next_rank] = cut.candidates.begin;
  std::erase_if(open_, [](const boundary& cut) { return cut.wanted == 0; });
}

void splitter_search::share_out_ties() {
  const std::span earlier{counts_.data(), open_.size()};
  for (std::size_t i = 0; i < open_.size(); ++i) earlier[i] = open_[i].candidates.size();
  ranks_.sum_below(earlier);
  for (std::size_t i = 0; const boundary& cut : open_) {
    cuts_[cut.next_rank] +=
        std::clamp<index_t>(cut.wanted - earlier[i++], 0, cut.candidates.size());
  }
}

}  // namespace stridewise::detail::mpi
