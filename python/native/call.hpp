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

/// The elements of a result. By default they are those of the first array.
struct element_type {
  element_type() = default;
  element_type(dtype type) : named(type) {}
  /// Times, in the unit of a NumPy array in this machine's byte order.
  explicit element_type(nb::object times) : named(dtype::time64), model(std::move(times)) {}

  std::optional<dtype> named;
  nb::object model;
};

/// Makes views of a function's arguments and room for its results, and at the end gives those
/// back. The first array decides the framework and the device. A `name` is an argument's, for
/// errors.
class call {
 public:
  call(const char* name, nb::handle x, use how, nb::handle device, holds content = holds::numbers);
  call(const call&) = delete;
  call& operator=(const call&) = delete;

  const any_view& first() const { return first_; }
  /// The first array, which is NumPy's if the argument had to be converted.
  nb::handle model() const { return model_; }
  bool is_numpy() const;
  /// In a graph capture it cannot.
  bool can_wait() const { return runner_->can_wait(); }

  any_view operand(const char* name, nb::handle x, use how, holds content = holds::numbers);
  /// An operand that NumPy makes an array of, such as a list. It is sent to the call's device.
  any_view sent(const char* name, nb::handle x, use how, holds content);
  /// A Python `bool`, `int` or `float` as an array of rank 0. No copy from the host is needed, so a
  /// graph can capture it. Absent for any other object.
  std::optional<any_view> number(nb::handle x, dtype type);
  /// `check` is as for `expect_faults`.
  std::optional<any_const_view> segments(nb::handle offsets, nb::handle check);

  /// The work may meet a bad index or offset. `check` says whether this call is to report that,
  /// or is a `reporting`. If they are not `possible` it is only read.
  void expect_faults(nb::handle check, bool possible = true);

  /// None gives the first array one axis, by a copy if its strides need that.
  int axis_or_flatten(nb::handle axis);

  /// Likewise, and a first array of rank 0 becomes one of length 1.
  int axis_or_flatten_scalar(nb::handle axis);

  /// The type that was `asked` for, or if that is None the one that the framework gives such
  /// `results` (see `Results` in _typing.py). That is `usual` unless it has a rule of its own.
  /// They are computed from elements of type `from`, or by default from the first array's.
  dtype result_type(const char* results, nb::handle asked, dtype usual,
                    std::optional<dtype> from = {}) const;

  /// Likewise for positions.
  dtype index_type(const char* results, nb::handle asked, dtype usual) const;

  /// The view of `out`, or if that is None of a new array.
  any_view result(nb::handle out, const integer_list& shape, const element_type& type = {});

  /// Room for a result that is given only if it is passed to `adopt`. The array is None if the
  /// queue cannot write the result where it lies.
  std::pair<nb::object, any_view> provisional(const integer_list& shape, const element_type& type);
  void adopt(nb::object array) { outputs_.push_back({std::move(array), true}); }

  /// Dense room for the queue, which lasts until the call ends.
  any_view scratch(const integer_list& shape, element_format format);

  /// A result of a function that has several.
  struct wanted {
    const char* name;
    integer_list shape;
    element_type type{};
  };

  /// `result` for each. `out` is None, or a tuple or list with an array for each.
  std::vector<any_view> results(nb::handle out, std::initializer_list<wanted> each);

  /// A bad index spoils `output`, which must not cost the caller an input. So if it overlaps one,
  /// and the call waits to see that the work succeeds, this is a staging array.
  any_view shielded(const any_view& output, std::initializer_list<any_const_view> inputs);

  /// A staging array that reaches `output` once the work has succeeded. If it has a `wide` type of
  /// integers, their low bytes do.
  any_view staged(const char* name, const any_view& output, std::optional<dtype> wide = {});

  /// `output` in another shape, or if its strides do not allow that, a staging array.
  any_view reshaped(const any_view& output, const integer_list& shape);

  /// Calls `work(queue)` without the GIL, for work that writes none of the caller's arrays.
  template <class Work>
  void step(const Work& work) {
    runner_->run(std::cref(work));
  }

  /// Calls `work(queue)` without the GIL. Returns None, the result, or a tuple of several.
  template <class Work>
  nb::object run(const Work& work) {
    // Any other error is a refusal, which comes before the first write.
    try {
      runner_->run(std::cref(work), faults_);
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
  any_view temporary(const integer_list& shape, element_format format);
  any_view keep(held_view view);
  std::pair<nb::object, any_view> empty(const integer_list& shape, const element_type& type);
  element_format format_of(const element_type& type) const;
  bool may_swap_bytes(const element_type& type) const;
  bool is_on_cpu() const { return gpu_.is_none() && !remote_; }
  void check_same_meaning(nb::handle out, const any_view& view, const element_type& type) const;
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
  reporting faults_ = reporting::by_wait;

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
