#include "counted_results.hpp"

#include "options.hpp"
#include "results.hpp"

#include <stridewise/copy.hpp>
#include <stridewise/fill.hpp>
#include <stridewise/overlap.hpp>

#include <algorithm>
#include <utility>

namespace stridewise::python {
namespace {

[[noreturn]] void refuse_out() {
  throw type_error("out must be a tuple with an array for each result, and last one for the count");
}

/// The first entries along axis 0 of a framework's new array, in the same memory.
nb::object first_entries(nb::handle room, index_t count) {
  if (!nb::isinstance<held_view>(room)) return ask(room.attr("__getitem__"), nb::slice{count});
  const auto& [elements, owner] = nb::cast<const held_view&>(room);
  return nb::cast(held_view{elements.slice(0, 0, count), owner});
}

void pad(queue& q, const any_view& dense, index_t padding) {
  // As bytes, since a record cannot be filled with a number.
  padding == 0 ? fill(q, dense.as(dtype::uint8), 0) : fill(q, dense, padding);
}

}  // namespace

counted_results::counted_results(call& work, nb::handle size, nb::handle out, index_t most)
    : work_(&work),
      out_(out),
      sizing_(size.is_none() ? sizing::unknown : sizing::given),
      capacity_(size.is_none() ? most : read_size("size", size)) {
  if (sizing_ == sizing::given) return;
  if (!out.is_none())
    throw argument_error("out needs size, since the results' shapes depend on it");
  if (!work.can_wait()) {
    throw argument_error(
        "size is None, but a graph cannot wait for the size of a result; pass the "
        "most entries that it is to have");
  }
}

void counted_results::count_first(const steps& counting) {
  if (sizing_ == sizing::given) return;
  capacity_ = wait_for_count(counting);
  sizing_ = sizing::counted;
}

any_view counted_results::add(const wanted& result) {
  const auto wider = [&](dtype type) { return result.wider ? result.wider(type) : std::nullopt; };
  if (sizing_ == sizing::unknown) {
    const std::optional<dtype> wide = result.type.named ? wider(*result.type.named) : std::nullopt;
    const auto [array, view] = wide ? std::pair{nb::none(), work_->scratch(result.shape, *wide)}
                                    : work_->provisional(result.shape, result.type);
    return entries_.emplace_back(entry{result, view, array}).written;
  }
  any_view view = receiver(result);
  // The padding is written first, when the call may yet be refused, and `out` may be an input.
  if (const std::optional<dtype> wide = wider(view.dtype()); wide || !out_.is_none()) {
    view = work_->staged("out", view, wide);
  }
  return entries_.emplace_back(entry{result, view, nb::none()}).written;
}

/// A new array, or the next of `out`.
any_view counted_results::receiver(const wanted& result) {
  if (out_.is_none()) return work_->result(out_, result.shape, result.type);
  if (!is_list(out_) || nb::len(out_) <= given_.size()) refuse_out();
  const any_view view = work_->result(out_[given_.size()], result.shape, result.type);
  require_shape(view, result.shape);
  if (std::ranges::any_of(given_, [&](const any_view& other) { return overlaps(other, view); })) {
    throw argument_error("out overlaps another array that is written");
  }
  return given_.emplace_back(view);
}

nb::object counted_results::run(const steps& work) {
  if (sizing_ == sizing::unknown) {
    const index_t count = wait_for_count(work);
    for (const entry& each : entries_) cut(each, count);
    return work_->run([](queue& /*q*/) {});
  }
  if (sizing_ == sizing::counted) return work_->run([&](queue& q) { work(q, *count_); });

  const any_view count = add(
      {.shape = {}, .type = work_->index_type("indices", nb::none(), dtype::int64), .axis = {}});
  if (!out_.is_none() && nb::len(out_) != given_.size()) refuse_out();
  return work_->run([&](queue& q) {
    for (const entry& each : entries_) {
      if (each.result.axis) pad(q, each.written, each.result.padding);
    }
    work(q, count);
  });
}

index_t counted_results::wait_for_count(const steps& work) {
  const any_view& count = count_.emplace(work_->scratch({1}, dtype::int64));
  index_t found = 0;
  work_->step([&](queue& q) {
    work(q, count);
    copy(q, count, any_view{&found, dtype::int64, {1}});
  });
  return found;
}

/// Gives the entries that were written. They stay where they are if they fill half of their room.
void counted_results::cut(const entry& whole, index_t count) {
  const auto& [result, written, array] = whole;
  const int axis = result.axis.value_or(0);
  const any_view used =
      result.axis ? written.slice(axis, 0, written.extent(axis) - capacity_ + count) : written;
  if (!array.is_none() && used.extents() == result.shape) return work_->adopt(array);
  if (!array.is_none() && axis == 0 && 2 * count >= capacity_) {
    return work_->adopt(first_entries(array, used.extent(0)));
  }
  const any_view to = work_->result(nb::none(), used.extents(), result.type);
  work_->step([&](queue& q) { copy(q, used.field(0, to.format()), to); });
}

}  // namespace stridewise::python
