#pragma once

#include "queue.hpp"
#include "view.hpp"

#include <stridewise/error.hpp>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

namespace stridewise::python {

/// What an array must hold. Elements that are only moved may be anything.
enum class holds : std::uint8_t { numbers, anything };

/// Makes views of a function's arguments and room for its results, and at the end gives those
/// back. The first array decides the framework and the device. A `name` is an argument's, for
/// errors.
class call {
 public:
  call(const char* name, nb::handle x, use how, nb::handle device, holds content = holds::numbers);
  call(const call&) = delete;
  call& operator=(const call&) = delete;

  const any_view& first() const { return first_; }
  bool is_numpy() const;
  /// In a graph capture it cannot.
  bool can_wait() const { return runner_->can_wait(); }

  any_view operand(const char* name, nb::handle x, use how, holds content = holds::numbers);
  /// `check` is as for `expect_faults`.
  std::optional<any_const_view> segments(nb::handle offsets, nb::handle check);

  /// The work may meet a bad index or offset. `check` says whether this call is to report that.
  void expect_faults(nb::handle check);

  /// None gives the first array one axis, by a copy if its strides need that.
  int axis_or_flatten(nb::handle axis);

  /// Likewise, and a first array of rank 0 becomes one of length 1.
  int axis_or_flatten_scalar(nb::handle axis);

  /// The type that was `asked` for, or if that is None the one that the framework gives such
  /// `results` (see `Results` in _typing.py). That is `usual` unless it has a rule of its own.
  dtype result_type(const char* results, nb::handle asked, dtype usual) const;

  /// Likewise for positions.
  dtype index_type(const char* results, nb::handle asked, dtype usual) const;

  /// The view of `out`, or if that is None of a new array. By default it has the first one's type.
  any_view result(nb::handle out, const integer_list& shape, std::optional<dtype> type = {});

  /// A result of a function that has several.
  struct wanted {
    const char* name;
    integer_list shape;
    std::optional<dtype> type{};
  };

  /// `result` for each. `out` is None, or a tuple or list with an array for each.
  std::vector<any_view> results(nb::handle out, std::initializer_list<wanted> each);

  /// A staging array that reaches `output` only if the work succeeds, if the call waits to see
  /// that.
  any_view shielded(const any_view& output);

  /// A staging array of a `wide` type of integers, whose low bytes reach `output` at the end.
  any_view widened(const any_view& output, dtype wide);

  /// `output` in another shape, or if its strides do not allow that, a staging array.
  any_view reshaped(const any_view& output, const integer_list& shape);

  /// Calls `work(queue)` without the GIL. Returns None, the result, or a tuple of several.
  template <class Work>
  nb::object run(const Work& work) {
    // Any other error is a refusal, which comes before the first write.
    try {
      runner_->run(std::cref(work), checks_);
    } catch (const index_error&) {
      announce_writes();
      throw;
    } catch (const device_error&) {
      announce_writes();
      throw;
    }
    announce_writes();
    return finish();
  }

 private:
  struct output {
    nb::object array;
    bool is_new;
  };

  struct written_memory {
    any_view memory;
    bool is_staged;
  };

  struct written_array {
    nb::object framework;
    nb::object array;
  };

  /// Limits the scratch that the call leaves behind, however it ends.
  struct footprint {
    runner* queue = nullptr;
    index_t bytes = 0;  ///< Of the call's arrays.

    footprint() = default;
    footprint(const footprint&) = delete;
    footprint& operator=(const footprint&) = delete;
    ~footprint() {
      if (queue != nullptr) queue->limit_scratch(bytes);
    }
  };

  any_view begin(const char* name, use how, nb::handle device, holds content);
  void choose_queue(const char* name, nb::handle device);
  any_view view(nb::handle framework, const char* name, nb::handle x, use how, holds content,
                bool send);
  any_view direct(const char* name, const plain_array& plain, nb::handle x, use how);
  void note_output(const char* name, const any_view& own, use how, bool is_staged);
  any_view memory_of(nb::handle framework, const char* name, nb::handle x, use how);
  any_view sent(const any_view& here, use how);
  any_view staged(const any_view& output, std::optional<dtype> type);
  any_view temporary(const integer_list& shape, element_format format);
  any_view intermediate(const integer_list& shape, std::optional<dtype> type);
  any_view keep(held_view view);
  std::pair<nb::object, any_view> empty(const integer_list& shape, std::optional<dtype> type);
  bool is_on_cpu() const { return gpu_.is_none() && !remote_; }
  void check_same_meaning(nb::handle out, const any_view& view) const;
  void copy(const any_view& from, const any_view& to);
  void announce_writes() const;
  nb::object finish();

  nb::object model_;
  /// Whether that is a `plain_array`.
  bool is_plain_ = false;
  nb::object framework_;
  /// The number of the first array's CUDA device, or None for the host.
  nb::object gpu_ = nb::none();
  /// Whether the work is done elsewhere.
  bool remote_ = false;
  nb::object queue_;
  runner* runner_ = nullptr;
  bool checks_ = false;

  footprint footprint_;
  std::vector<std::shared_ptr<const void>> owners_;
  std::vector<std::shared_ptr<const void>> temporaries_;
  std::vector<std::function<void()>> last_steps_;
  std::vector<output> outputs_;
  std::vector<written_array> written_;
  std::vector<written_memory> earlier_outputs_;
  /// Last, because `begin` uses all the others to make it.
  any_view first_;
};

}  // namespace stridewise::python
