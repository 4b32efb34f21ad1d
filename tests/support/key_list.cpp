#include "support/key_list.hpp"

#include "support/keys.hpp"
#include "support/oracle.hpp"

#include <algorithm>
#include <cmath>

bool precedes(comparable_key a, comparable_key b) {
  return std::ranges::lexicographical_compare(a, b);
}

bool ties(comparable_key a, comparable_key b) { return std::ranges::equal(a, b); }

key_list::key_list(const slices& keys, const key_reading& how) : size_(keys.size()) {
  const bool has_two_parts = is_complex(keys.dtype());
  const sw::dtype part = sw::detail::part_of(keys.dtype());
  const long double direction = how.order == sw::order::ascending ? 1 : -1;
  const long double nan_end = how.nans == sw::nan_position::last ? 1 : -1;
  const auto place_of = [&](long double number) {
    if (std::isnan(number)) return nan_end * HUGE_VALL;
    const long double rounded = how.as_double ? static_cast<double>(number) : number;
    return direction * std::clamp(rounded, -1e400L, 1e400L);
  };

  width_ = keys.width() * (has_two_parts || how.as_complex ? 3 : 1);
  numbers_.reserve(size_ * width_);
  for (index_t i = 0; i < size_; ++i) {
    for (index_t j = 0; j < keys.width(); ++j) {
      long double real = number_at(keys.at(i, j), part);
      if (!has_two_parts && !how.as_complex) {
        numbers_.push_back(place_of(real));
        continue;
      }
      long double imaginary = has_two_parts ? number_at(keys.at(i, j) + size_of(part), part) : 0;
      if (how.joins_nans && (std::isnan(real) || std::isnan(imaginary))) real = imaginary = NAN;
      const int nan_class = (std::isnan(real) ? 2 : 0) + (std::isnan(imaginary) ? 1 : 0);
      numbers_.insert(numbers_.end(), {nan_end * nan_class, place_of(real), place_of(imaginary)});
    }
  }
}

std::vector<index_t> key_list::sorted_positions(index_t begin, index_t end) const {
  // With its first number beside each position, millions are sorted without cache misses.
  struct entry {
    long double lead;
    index_t position;
  };
  std::vector<entry> entries;
  entries.reserve(end - begin);
  for (index_t i = begin; i < end; ++i) entries.push_back({width_ > 0 ? (*this)[i][0] : 0, i});
  const auto less = [&](const entry& a, const entry& b) {
    if (a.lead != b.lead || width_ <= 1) return a.lead < b.lead;
    return precedes((*this)[a.position], (*this)[b.position]);
  };
  if (!std::ranges::is_sorted(entries, less)) std::ranges::stable_sort(entries, less);
  std::vector<index_t> positions(entries.size());
  std::ranges::transform(entries, positions.begin(), &entry::position);
  return positions;
}

key_groups group_keys(const slices& keys, bool are_single) {
  const key_list joined{keys, {.joins_nans = true}};
  const std::vector<index_t> order = are_single && is_complex(keys.dtype())
                                         ? key_list{keys}.sorted_positions(0, keys.size())
                                         : joined.sorted_positions(0, keys.size());
  key_groups groups;
  groups.inverse.resize(keys.size());
  for (const index_t position : order) {
    if (groups.firsts.empty() || !ties(joined[groups.firsts.back()], joined[position])) {
      groups.firsts.push_back(position);
      groups.sizes.push_back(0);
    }
    ++groups.sizes.back();
    groups.inverse[position] = std::ssize(groups.firsts) - 1;
  }
  return groups;
}
