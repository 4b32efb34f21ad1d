#pragma once

#include "support/slices.hpp"
#include "support/trial_maker.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

using extent_list = std::vector<index_t>;

/// The named views of one call, in an image. A failure names the first wrong element, and says how
/// all the views lie.
class scene {
 public:
  scene(trial_maker& maker, arrangement layout) : maker_(&maker), layout_(layout) {}

  /// Of random bytes.
  placement add(const char* name, sw::element_format format, const extent_list& extents);
  placement add_keys(const char* name, sw::dtype type, const extent_list& extents, pattern kind);
  /// As `fill_numbers` makes them.
  placement add_numbers(const char* name, sw::dtype type, const extent_list& extents,
                        sw::op operation);
  /// By default of any type that holds them, and of rank 1.
  placement add_integers(const char* name, const std::vector<index_t>& integers,
                         std::optional<sw::dtype> type = {},
                         const std::optional<extent_list>& extents = {});
  /// An output of any 32- or 64-bit integers.
  placement add_indices(const char* name, const extent_list& extents);
  placement add_count();

  /// Now and then makes an input repeat along one axis, unless the scene is dense.
  void sometimes_broadcast(placement& input);
  /// Lets the device write zeros and NaNs there with other bits than the model does.
  void compare_as_numbers(const placement& results);

  /// The view as it is before the call. A model that reads this need not mind overlaps.
  sw::any_view before(const placement& where) { return memory_.on_host(where); }

  /// As `image::same_after`, and the queue must have nothing to report.
  testing::AssertionResult same_after(sw::queue& q, const std::function<void(address)>& work,
                                      const std::function<void(address)>& model) const;

 private:
  struct named_view {
    const char* name;
    placement where;
    bool holds_numbers = false;
  };

  named_view& find(const placement& where);

  trial_maker* maker_;
  arrangement layout_;
  image memory_;
  std::vector<named_view> views_;
};

/// How indices lie along an axis.
enum class spread : std::uint8_t {
  uniform,
  skewed,  ///< Position n is about n times rarer than the first.
  all_equal,
  ascending,
  at_both_ends,
};

inline constexpr std::array all_spreads{spread::uniform, spread::skewed, spread::all_equal,
                                        spread::ascending, spread::at_both_ends};

/// A suite on every device, whose tests make scenes.
class with_scenes : public on_device {
 protected:
  index_t below(index_t limit) { return maker.below(limit); }
  bool coin() { return below(2) == 0; }
  pattern any_pattern() { return static_cast<pattern>(below(pattern_count)); }
  /// Of a number, or of a struct of any size.
  sw::element_format any_format();
  /// Of up to `most` elements. One in ten of those that have axes is empty.
  extent_list any_shape(int rank, index_t most);
  /// None, less than `count`, just that, or more.
  index_t any_capacity(index_t count);
  /// From 0 to below `extent`.
  std::vector<index_t> positions(index_t count, index_t extent, spread how);
  /// Half of the time, some of them count from the end.
  std::vector<index_t> as_indices(std::vector<index_t> positions, index_t extent);

  trial_maker maker{1};
};

#define SUITE_WITH_SCENES(name) INSTANTIATE_TEST_SUITE_P(, name, every_device(), device_label)

index_t product_of(const extent_list& extents);
extent_list joined(extent_list first, const extent_list& second, const extent_list& third = {});

/// The sizes on and beside those of warps, tiles and chunks.
std::vector<index_t> tile_edges();
/// Sizes that take many tiles, and several threads on the CPU.
inline constexpr std::array<index_t, 3> long_sizes{(1 << 18) - 1, (1 << 18) + 1, 3000017};
