#pragma once

#include "support/trial.hpp"

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <random>
#include <vector>

enum class sort_kind : std::uint8_t {
  sort,
  sort_copy,
  argsort,
  sort_with_indices,
  sort_by_key,
  argsort_by,
  top_k,
  kth_value,
};

/// The calls that take `sort_options`.
inline constexpr std::array five_sorts{sort_kind::sort, sort_kind::sort_copy, sort_kind::argsort,
                                       sort_kind::sort_with_indices, sort_kind::sort_by_key};

/// How each view of a trial is laid out, independently of the others.
enum class arrangement : std::uint8_t {
  dense,     ///< Row-major and aligned.
  spaced,    ///< By `random_spacing`.
  shuffled,  ///< By `image::add_shuffled`.
};

/// What a test fixes about a trial. The rest is random.
struct recipe {
  std::optional<sort_kind> call{};  ///< One of `five_sorts` by default.
  std::optional<sw::dtype> type{};  ///< One of `key_types` by default.
  std::optional<pattern> keys{};
  std::optional<int> axis{};
  arrangement layout = arrangement::spaced;
  std::optional<index_t> value_size{};  ///< If set, the values are plain: one for each key, apart.
  std::optional<index_t> key_count{};   ///< For `argsort_by`.
  index_t k = 0;                        ///< For `top_k` and `kth_value`.
};

/// Sets each key to the low bytes of `bits_at(position)`.
template <class Function>
trial with_keys(trial made, Function bits_at) {
  for (std::uint64_t i = 0; std::byte* key : elements_of(made.memory.on_host(made.keys))) {
    const std::uint64_t bits = bits_at(i++);
    std::memcpy(key, &bits, made.keys.format.size());
  }
  return made;
}

/// Makes the same trials from the same seed.
class trial_maker {
 public:
  explicit trial_maker(std::uint64_t seed) : random(seed) {}

  index_t below(index_t limit) { return static_cast<index_t>(random() % limit); }

  /// Small sizes are as likely as large ones.
  index_t size_up_to(index_t limit);

  template <class Range>
  auto one_of(const Range& choices) {
    return choices[random() % choices.size()];
  }

  /// One of `key_types` or `complex_types`.
  sw::dtype any_type();
  arrangement any_layout() { return static_cast<arrangement>(below(3)); }

  trial make(const std::vector<index_t>& shape, const recipe& wanted = {});

  /// Segments of these lengths, often with keys before and after them. The offsets have any type
  /// that holds them.
  trial make_segments(const std::vector<index_t>& lengths, const recipe& wanted = {});

  /// `count` lengths from 0 to below `longest`, most of them short.
  std::vector<index_t> mixed_lengths(index_t count, index_t longest);

  void add_offsets(trial& made, const std::vector<index_t>& offsets, sw::dtype type,
                   arrangement layout = arrangement::spaced);

  std::mt19937_64 random;

 private:
  placement add(trial& made, sw::element_format format, const std::vector<index_t>& extents,
                arrangement layout);
  void add_values(trial& made, const recipe& wanted);
  void add_later_keys(trial& made, const recipe& wanted);
  sw::order any_order() { return below(2) == 0 ? sw::order::ascending : sw::order::descending; }
  sw::nan_position any_nans() {
    return below(2) == 0 ? sw::nan_position::last : sw::nan_position::first;
  }
};
