#pragma once

#include "call.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace stridewise::python {

/// The results of a call whose size depends on the data. Given a `size`, they are padded to it and
/// followed by the count. Otherwise the call waits for the count, and they have just that size.
class counted_results {
 public:
  /// Queues work that writes the count.
  using steps = std::function<void(queue&, const any_view& count)>;

  /// The count cannot exceed `most`.
  counted_results(call& work, nb::handle size, nb::handle out, index_t most);

  /// For a call that can find the count far sooner than the results, which then need no spare room.
  /// It comes before `capacity` and `add`.
  void count_first(const steps& counting);

  /// The entries that a result must have room for.
  index_t capacity() const { return capacity_; }

  struct wanted {
    integer_list shape;
    element_type type{};
    /// The one whose extent follows the count, if any does.
    std::optional<int> axis = 0;
    /// The value of the entries past the count.
    index_t padding = 0;
    /// Given the result's type, a wider type of integers for the work to write, if it needs one.
    std::function<std::optional<dtype>(dtype)> wider{};
  };

  /// Where the work writes the next result.
  any_view add(const wanted& result);

  /// Returns the result, or a tuple of several.
  nb::object run(const steps& work);

 private:
  enum class sizing : std::uint8_t { given, counted, unknown };

  struct entry {
    wanted result;
    any_view written;
    /// The framework's array of that view, or None.
    nb::object array;
  };

  any_view receiver(const wanted& result);
  index_t wait_for_count(const steps& work);
  void cut(const entry& whole, index_t count);

  call* work_;
  nb::handle out_;
  sizing sizing_;
  index_t capacity_;
  std::optional<any_view> count_;
  std::vector<entry> entries_;
  std::vector<any_view> given_;
};

}  // namespace stridewise::python
