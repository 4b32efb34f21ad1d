#include "support/scene.hpp"

#include "support/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <numeric>
#include <sstream>

namespace {

using sw::dtype;

bool holds(dtype type, index_t least, index_t greatest) {
  if (is_unsigned(type) && least < 0) return false;
  const index_t bits = 8 * size_of(type) - (is_unsigned(type) ? 0 : 1);
  return size_of(type) == 8 || std::max(greatest, ~least) >> bits == 0;
}

std::string describe_element(const std::byte* element, sw::element_format format) {
  std::ostringstream text;
  if (format.dtype() != dtype::opaque && !is_complex(format.dtype())) {
    text << std::setprecision(20) << number_at(element, format.dtype()) << " = ";
  }
  text << "0x" << std::hex << std::setfill('0');
  for (index_t i = std::min<index_t>(format.size(), 16); i-- > 0;) {
    text << std::setw(2) << std::to_integer<int>(element[i]);
  }
  return text.str();
}

std::string describe_layout(const placement& where) {
  std::ostringstream text;
  text << name_of(where.format.dtype()) << " of " << where.format.size() << " bytes, shape "
       << testing::PrintToString(where.extents) << ", strides "
       << testing::PrintToString(where.strides) << ", at byte " << where.offset;
  return text.str();
}

/// Says which elements of a view differ, if any do, and makes them the same.
std::string settle(const placement& where, bool holds_numbers, image::outcome& result) {
  const slices actual{where.in(start_of(result.actual))};
  const index_t size = where.format.size();
  std::ostringstream text;
  index_t wrong = 0;
  index_t last = 0;
  for (index_t i = 0; i < actual.size(); ++i) {
    std::byte* const got = actual.at(i);
    const std::byte* const wanted = &result.expected[got - result.actual.data()];
    if (std::memcmp(got, wanted, size) == 0) continue;
    if (!holds_numbers || !are_same_number(got, wanted, where.format.dtype())) {
      last = i;
      if (++wrong <= 3) {
        text << "\n    [" << i << "] is " << describe_element(got, where.format) << ", not "
             << describe_element(wanted, where.format);
      }
    }
    std::memcpy(got, wanted, size);
  }
  if (wrong > 0) text << "\n    " << wrong << " are wrong, and the last is [" << last << "]";
  return text.str();
}

bool is_settled(const image::outcome& result) {
  return std::memcmp(result.actual.data(), result.expected.data(), result.actual.size()) == 0;
}

}  // namespace

placement scene::add(const char* name, sw::element_format format, const extent_list& extents) {
  std::mt19937_64& random = maker_->random;
  const spacing how =
      layout_ == arrangement::spaced ? random_spacing(random, format.size()) : spacing{};
  views_.push_back({name, layout_ == arrangement::shuffled
                              ? memory_.add_shuffled(format, extents, random)
                              : memory_.add(format, extents, how)});
  return views_.back().where;
}

placement scene::add_keys(const char* name, dtype type, const extent_list& extents, pattern kind) {
  const placement where = add(name, type, extents);
  fill_keys(before(where), kind, maker_->random);
  return where;
}

placement scene::add_numbers(const char* name, dtype type, const extent_list& extents,
                             sw::op operation) {
  const placement where = add(name, type, extents);
  fill_numbers(before(where), operation, maker_->random);
  return where;
}

placement scene::add_integers(const char* name, const std::vector<index_t>& integers,
                              std::optional<dtype> type,
                              const std::optional<extent_list>& extents) {
  const index_t least = integers.empty() ? 0 : std::ranges::min(integers);
  const index_t greatest = integers.empty() ? 0 : std::ranges::max(integers);
  while (!type) {
    const dtype chosen = maker_->one_of(integer_types);
    if (holds(chosen, least, greatest)) type = chosen;
  }
  const placement where = add(name, *type, extents.value_or(extent_list{std::ssize(integers)}));
  write_integers(before(where), integers);
  return where;
}

placement scene::add_indices(const char* name, const extent_list& extents) {
  constexpr std::array types{dtype::int32, dtype::uint32, dtype::int64, dtype::uint64};
  return add(name, maker_->one_of(types), extents);
}

placement scene::add_count() { return add_indices("count", extent_list(maker_->below(2), 1)); }

scene::named_view& scene::find(const placement& where) {
  return *std::ranges::find(views_, where.offset,
                            [](const named_view& view) { return view.where.offset; });
}

void scene::sometimes_broadcast(placement& input) {
  if (layout_ == arrangement::dense || input.strides.empty() || maker_->below(8) != 0) return;
  input.strides[maker_->below(std::ssize(input.strides))] = 0;
  find(input).where = input;
}

void scene::compare_as_numbers(const placement& results) { find(results).holds_numbers = true; }

testing::AssertionResult scene::same_after(sw::queue& q, const std::function<void(address)>& work,
                                           const std::function<void(address)>& model) const {
  std::string thrown;
  const auto work_and_wait = [&](address base) {
    try {
      work(base);
      q.wait();
    } catch (const sw::error& problem) {
      thrown = problem.what();
    }
  };
  image::outcome result = memory_.after(q, work_and_wait, model);
  if (thrown.empty() && is_settled(result)) return testing::AssertionSuccess();

  bool is_right = thrown.empty();
  std::ostringstream text;
  if (!is_right) text << "it threw " << thrown;
  for (const auto& [name, where, holds_numbers] : views_) {
    const std::string differences = thrown.empty() ? settle(where, holds_numbers, result) : "";
    is_right = is_right && differences.empty();
    text << "\n  " << name << ": " << describe_layout(where) << differences;
  }
  if (thrown.empty() && !is_settled(result)) {
    is_right = false;
    text << "\n  byte "
         << std::ranges::mismatch(result.actual, result.expected).in1 - result.actual.begin()
         << " belongs to no view, but was written";
  }
  return testing::AssertionResult{is_right} << text.str() << "\n";
}

sw::element_format with_scenes::any_format() {
  constexpr std::array sizes{1, 2, 3, 4, 6, 8, 12, 16, 32, 40};
  if (coin()) return maker.any_type();
  return {dtype::opaque, maker.one_of(sizes)};
}

extent_list with_scenes::any_shape(int rank, index_t most) {
  extent_list shape = random_shape(maker.random, rank, most);
  if (rank > 0 && below(10) == 0) shape[below(rank)] = 0;
  return shape;
}

index_t with_scenes::any_capacity(index_t count) {
  return maker.one_of(std::array<index_t, 8>{0, count / 2, std::max<index_t>(count - 1, 0), count,
                                             count, count, count + 1, count + 100});
}

std::vector<index_t> with_scenes::positions(index_t count, index_t extent, spread how) {
  std::vector<index_t> made(count);
  const index_t salt = below(std::max<index_t>(extent, 1));
  for (index_t i = 0; i < count; ++i) {
    switch (how) {
      case spread::uniform: made[i] = below(extent); break;
      case spread::skewed: made[i] = (maker.size_up_to(extent + 1) - 1 + salt) % extent; break;
      case spread::all_equal: made[i] = salt; break;
      case spread::ascending: made[i] = i * extent / count; break;
      case spread::at_both_ends: made[i] = coin() ? 0 : extent - 1; break;
    }
  }
  return made;
}

std::vector<index_t> with_scenes::as_indices(std::vector<index_t> positions, index_t extent) {
  if (coin()) return positions;
  for (index_t& position : positions) position -= coin() ? extent : 0;
  return positions;
}

index_t product_of(const extent_list& extents) {
  return std::reduce(extents.begin(), extents.end(), index_t{1}, std::multiplies{});
}

extent_list joined(extent_list first, const extent_list& second, const extent_list& third) {
  first.insert(first.end(), second.begin(), second.end());
  first.insert(first.end(), third.begin(), third.end());
  return first;
}

std::vector<index_t> tile_edges() {
  return beside({1, 8, 32, 64, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768});
}
