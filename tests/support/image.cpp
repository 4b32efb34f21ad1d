#include "support/image.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

spacing random_spacing(std::mt19937_64& random, index_t element_size) {
  const auto below = [&](index_t limit) { return static_cast<index_t>(random() % limit); };
  spacing how;
  if (below(3) == 0) how.gap = element_size * below(4);
  if (below(3) == 0) how.misalignment = element_size * below(4);
  if (below(8) == 0) how.gap += below(8);
  if (below(8) == 0) how.misalignment += below(8);
  how.reversed = below(5) == 0;
  how.column_major = below(2) == 0;
  return how;
}

std::vector<index_t> random_shape(std::mt19937_64& random, int rank, index_t most) {
  constexpr std::array<index_t, 14> landmarks{2,   3,   4,    8,    16,   32,    64,
                                              128, 256, 1024, 4096, 8192, 65536, 1 << 20};
  std::vector<index_t> shape(rank);
  for (index_t& extent : shape) {
    do {
      extent = landmarks[random() % landmarks.size()];
      extent += random() % 4 == 0 ? static_cast<index_t>(random() % extent)
                                  : static_cast<index_t>(random() % 3) - 1;
    } while (extent > most);
    most /= extent;
  }
  std::ranges::shuffle(shape, random);
  return shape;
}

std::vector<std::byte*> elements_of(const sw::any_view& view) {
  std::vector<std::byte*> found{static_cast<std::byte*>(view.data())};
  for (int axis = 0; axis < view.rank(); ++axis) {
    const index_t extent = view.extent(axis);
    const index_t stride = view.byte_stride(axis);
    std::vector<std::byte*> deeper;
    deeper.reserve(found.size() * extent);
    for (std::byte* first : found) {
      for (index_t i = 0; i < extent; ++i) deeper.push_back(first + i * stride);
    }
    found = std::move(deeper);
  }
  return found;
}

void copy_by_element(const sw::any_view& from, const sw::any_view& to) {
  std::vector<std::byte> read;
  for (const std::byte* element : elements_of(from)) {
    read.insert(read.end(), element, element + from.element_size());
  }
  for (const std::byte* next = read.data(); std::byte* element : elements_of(to)) {
    std::memcpy(element, next, to.element_size());
    next += to.element_size();
  }
}

placement image::add(sw::element_format format, const std::vector<index_t>& extents, spacing how) {
  constexpr index_t guard = 64;
  const auto start = static_cast<index_t>(bytes_.size());
  placement where{format, start + guard + how.misalignment, extents, extents};
  index_t span = format.size() + how.gap;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const std::size_t axis = how.column_major ? i : extents.size() - 1 - i;
    where.strides[axis] = span;
    span = span * extents[axis] + how.gap;
  }

  bytes_.resize((where.offset + span + guard + 15) / 16 * 16);
  // The noise repeats after a prime number of bytes, which makes large images cheap.
  constexpr index_t period = 1000003;
  const index_t size = std::ssize(bytes_) - start;
  std::byte* const first = bytes_.data() + start;
  std::minstd_rand noise{static_cast<unsigned>(start) + 1};
  std::generate_n(first, std::min(size, period), [&] { return static_cast<std::byte>(noise()); });
  for (index_t at = period; at < size; at += period) {
    std::memcpy(first + at, first, std::min(size - at, period));
  }

  if (how.reversed && !extents.empty() && extents.back() > 0) {
    where.offset += (extents.back() - 1) * where.strides.back();
    where.strides.back() *= -1;
  }
  return where;
}

placement image::add_shuffled(sw::element_format format, const std::vector<index_t>& extents,
                              std::mt19937_64& random) {
  std::vector<std::size_t> order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  if (random() % 3 != 0) std::ranges::shuffle(order, random);
  std::vector<index_t> shuffled = extents;
  for (std::size_t i = 0; i < order.size(); ++i) shuffled[i] = extents[order[i]];
  spacing how = random_spacing(random, format.size());
  how.column_major = false;

  const placement stored = add(format, shuffled, how);
  placement where{format, stored.offset, extents, extents};
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool reversed = shuffled[i] > 0 && random() % 8 == 0;
    if (reversed) where.offset += (shuffled[i] - 1) * stored.strides[i];
    where.strides[order[i]] = reversed ? -stored.strides[i] : stored.strides[i];
  }
  return where;
}

image::outcome image::after(sw::queue& q, const std::function<void(address)>& work,
                            const std::function<void(address)>& model) const {
  sw::array<std::byte> on_device{q, bytes_.size()};
  sw::copy(q, bytes_, on_device);
  work(start_of(on_device));
  std::vector<std::byte> actual(bytes_.size());
  sw::copy(q, on_device, actual);

  std::vector<std::byte> expected = bytes_;
  model(start_of(expected));
  return {std::move(actual), std::move(expected)};
}

testing::AssertionResult image::same_after(sw::queue& q, const std::function<void(address)>& work,
                                           const std::function<void(address)>& model) const {
  const auto [actual, expected] = after(q, work, model);
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size()) == 0) {
    return testing::AssertionSuccess();
  }
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  return testing::AssertionFailure()
         << "byte " << got - actual.begin() << " of " << actual.size() << " is "
         << std::to_integer<int>(*got) << ", not " << std::to_integer<int>(*wanted);
}
