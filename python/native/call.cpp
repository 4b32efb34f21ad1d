#include "call.hpp"

#include "hooks.hpp"
#include "numpy.hpp"
#include "options.hpp"
#include "torch.hpp"

#include <nanobind/stl/string.h>
#include <stridewise/copy.hpp>
#include <stridewise/fill.hpp>
#include <stridewise/overlap.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace stridewise::python {
namespace {

const char* name_of(use how) {
  constexpr const char* names[] = {"order", "read", "write", "update"};
  return names[static_cast<int>(how)];
}

std::string place(nb::handle gpu) { return gpu.is_none() ? "cpu" : "cuda:" + text(gpu); }

nb::object as_input(const char* name, nb::handle x, use how) {
  if (!writes(how)) return ask(hooks.converted, name, x, name_of(how));
  throw type_error(
      std::string{name} +
      " is written, so it must be an array that can be changed in place, but it is a " +
      text(x.type()));
}

std::optional<plain_array> read_plain(nb::handle x, use how) {
  if (const std::optional<any_view> elements = view_of_plain_numpy(x, how)) {
    return plain_array{*elements, nb::none(), hooks.numpy_framework};
  }
  return read_plain_tensor(x, how);
}

void refuse_overlap(const char* name, const any_view& output) {
  if (!elements_overlap(output)) return;
  throw argument_error(std::string{name} + " is written, but its elements overlap");
}

}  // namespace

call::call(const char* name, nb::handle x, use how, nb::handle device, holds content)
    : model_(nb::borrow(x)), first_(begin(name, how, device, content)) {}

any_view call::begin(const char* name, use how, nb::handle device, holds content) {
  const std::optional<plain_array> plain = read_plain(model_, how);
  is_plain_ = plain.has_value();
  framework_ = plain ? nb::borrow(plain->framework) : ask(hooks.framework_of, name, model_);
  if (framework_.is_none()) {
    model_ = as_input(name, model_, how);
    framework_ = nb::borrow(hooks.numpy_framework);
  }
  gpu_ = plain ? plain->gpu : ask(framework_.attr("gpu"), name, model_);
  choose_queue(name, device);
  return plain && !remote_ ? direct(name, *plain, model_, how)
                           : view(framework_, name, model_, how, content, remote_);
}

void call::choose_queue(const char* name, nb::handle device) {
  const std::string asked = device.is_none() ? "" : stridewise::device{text(device)}.id();
  remote_ = !asked.empty() && asked != place(gpu_);
  if (remote_ && !gpu_.is_none()) {
    throw argument_error("device is " + asked + ", but " + name + " is on " + place(gpu_) +
                         "; only an array on the host can be sent elsewhere");
  }
  queue_ = gpu_.is_none() ? ask(hooks.own_queue, remote_ ? asked : "cpu")
                          : ask(framework_.attr("queue"), gpu_);
  runner_ = footprint_.queue = nb::cast<runner*>(queue_);
}

any_view call::operand(const char* name, nb::handle x, use how, holds content) {
  if (const auto plain = remote_ ? std::nullopt : read_plain(x, how)) {
    const bool shares_streams = gpu_.is_none() || framework_.is(plain->framework);
    if (shares_streams && plain->gpu.equal(gpu_)) return direct(name, *plain, x, how);
  }
  const nb::object framework = ask(hooks.framework_of, name, x);
  if (framework.is_none()) return sent(name, x, how, content);
  const nb::object gpu = ask(framework.attr("gpu"), name, x);
  if (!gpu.equal(gpu_)) {
    throw argument_error(std::string{name} + " is on " + place(gpu) +
                         ", but the first array is on " + place(gpu_));
  }
  if (!gpu.is_none() && !framework.is(framework_)) {
    throw type_error(
        std::string{name} + " is a " + text(framework.attr("title")) +
        " array, but the first is a " + text(framework_.attr("title")) +
        " array; on a GPU each has its own streams, so convert one to the other's kind");
  }
  return view(framework, name, x, how, content, remote_);
}

any_view call::sent(const char* name, nb::handle x, use how, holds content) {
  return view(hooks.numpy_framework, name, as_input(name, x, how), how, content, !is_on_cpu());
}

std::optional<any_view> call::number(nb::handle x, dtype type) {
  const auto filled = [&](auto value) -> std::optional<any_view> {
    if (!nb::try_cast(x, value)) return {};
    const any_view room = scratch({}, type);
    step([&](queue& q) { fill(q, room, value); });
    return room;
  };
  if (PyFloat_Check(x.ptr())) return filled(0.0);
  if (PyBool_Check(x.ptr())) return filled(false);
  return PyLong_Check(x.ptr()) ? filled(std::int64_t{0}) : std::nullopt;
}

std::optional<any_const_view> call::segments(nb::handle offsets, nb::handle check) {
  expect_faults(check, !offsets.is_none());
  if (offsets.is_none()) return {};
  return operand("segments", offsets, use::order);
}

void call::expect_faults(nb::handle check, bool possible) {
  if (PyBool_Check(check.ptr()) || !nb::try_cast(check, faults_, false)) {
    faults_ = read_flag("check", check) ? reporting::by_call : reporting::by_wait;
  }
  if (!possible) faults_ = reporting::by_wait;
}

int call::axis_or_flatten(nb::handle axis) {
  if (!axis.is_none()) return read_axis(axis);
  try {
    first_ = first_.reshaped({first_.size()});
  } catch (const argument_error&) {
    const any_view dense = scratch(first_.extents(), first_.format());
    copy(first_, dense);
    first_ = dense.reshaped({dense.size()});
  }
  return 0;
}

int call::axis_or_flatten_scalar(nb::handle axis) {
  if (first_.rank() == 0) first_ = first_.reshaped({1});
  return axis_or_flatten(axis);
}

dtype call::result_type(const char* results, nb::handle asked, dtype usual,
                        std::optional<dtype> from) const {
  const dtype type = asked.is_none() ? usual : read_dtype(asked);
  if (is_numpy()) return type;
  const nb::object own = to_python(from ? *from : first_.format());
  return format_from(ask(framework_.attr("result_type"), results, own, asked, to_python(type)))
      .dtype();
}

dtype call::index_type(const char* results, nb::handle asked, dtype usual) const {
  // Neither framework of a plain array has a rule for these, and to ask it takes time.
  return is_plain_ && asked.is_none() ? usual : result_type(results, asked, usual);
}

any_view call::result(nb::handle out, const integer_list& shape, const element_type& type) {
  const holds content = format_of(type).dtype() == dtype::opaque ? holds::anything : holds::numbers;
  if (!out.is_none()) {
    const any_view given = operand("out", out, use::write, content);
    check_same_meaning(out, given, type);
    outputs_.push_back({nb::borrow(out), false});
    return given;
  }
  const auto [room, dense] = empty(shape, type);
  outputs_.push_back({room, true});
  if (may_swap_bytes(type)) return view(framework_, "out", room, use::write, content, remote_);
  return remote_ ? sent(dense, use::write) : dense;
}

std::pair<nb::object, any_view> call::provisional(const integer_list& shape,
                                                  const element_type& type) {
  if (remote_ || may_swap_bytes(type)) return {nb::none(), scratch(shape, format_of(type))};
  return empty(shape, type);
}

any_view call::scratch(const integer_list& shape, element_format format) {
  if (!is_on_cpu()) return temporary(shape, format);
  const index_t bytes = any_view{nullptr, format, shape}.size() * format.size();
  return {empty({bytes}, dtype::uint8).second.data(), format, shape};
}

std::vector<any_view> call::results(nb::handle out, std::initializer_list<wanted> each) {
  if (!out.is_none() && (!is_list(out) || nb::len(out) != each.size())) {
    std::string names;
    for (const wanted& one : each) names += (names.empty() ? "" : ", ") + std::string{one.name};
    throw type_error("out must be a tuple with an array for each result: " + names);
  }
  std::vector<any_view> views;
  views.reserve(each.size());
  for (const wanted& one : each) {
    const nb::object given = out.is_none() ? nb::none() : nb::object{out[views.size()]};
    views.push_back(result(given, one.shape, one.type));
  }
  return views;
}

any_view call::shielded(const any_view& output, std::initializer_list<any_const_view> inputs) {
  const auto is_spoiled = [&](const any_const_view& input) { return overlaps(output, input); };
  if (std::ranges::none_of(inputs, is_spoiled)) return output;
  return runner_->awaits(faults_) ? staged("out", output) : output;
}

any_view call::reshaped(const any_view& output, const integer_list& shape) {
  try {
    return output.reshaped(shape);
  } catch (const argument_error&) {
    return staged("out", output).reshaped(shape);
  }
}

any_view call::staged(const char* name, const any_view& output, std::optional<dtype> wide) {
  static_assert(std::endian::native == std::endian::little);
  refuse_overlap(name, output);
  const any_view whole = scratch(output.extents(), wide ? *wide : output.format());
  // Before the steps that take `output` home.
  last_steps_.insert(last_steps_.begin(),
                     [this, whole, output] { copy(whole.field(0, output.format()), output); });
  return whole;
}

any_view call::direct(const char* name, const plain_array& plain, nb::handle x, use how) {
  if (writes(how)) {
    note_output(name, plain.elements, how, false);
    const bool keeps_track = !plain.framework.is(hooks.numpy_framework);
    if (keeps_track) written_.push_back({nb::borrow(plain.framework), nb::borrow(x)});
  }
  return keep({plain.elements, hold(x)});
}

/// A view that the queue can use: of `x`, or of a staging array that `finish` writes back.
any_view call::view(nb::handle framework, const char* name, nb::handle x, use how, holds content,
                    bool send) {
  const any_view own = memory_of(framework, name, x, how);
  if (content == holds::numbers && own.dtype() == dtype::opaque) {
    throw type_error(std::string{name} + " has type " + text(x.attr("dtype")) +
                     ", which Stridewise can only move; here it must be a bool or a number of a "
                     "type such as int32 or float32");
  }
  const nb::object plain = ask(framework.attr("plain"), x, name_of(how));
  any_view found = plain.is(x) ? own : memory_of(framework, name, plain, how);
  if (send) found = sent(found, how);
  if (!writes(how)) return found;

  note_output(name, own, how, send || !plain.is(x));
  written_.push_back({nb::borrow(framework), nb::borrow(x)});
  if (!plain.is(x)) {
    last_steps_.emplace_back(
        [array = nb::borrow(x), plain] { ask(array.attr("__setitem__"), nb::ellipsis{}, plain); });
  }
  return found;
}

/// The library cannot see that outputs overlap once one of them is staged.
void call::note_output(const char* name, const any_view& own, use how, bool is_staged) {
  if (is_staged) refuse_overlap(name, own);
  for (const auto& [earlier, was_staged] : earlier_outputs_) {
    if (!is_staged && !was_staged) continue;
    if (overlaps(earlier, own) && !(how == use::update && keys_lie_inside(earlier, own))) {
      throw argument_error(std::string{name} + " overlaps another array that is written");
    }
  }
  earlier_outputs_.push_back({own, is_staged});
}

any_view call::memory_of(nb::handle framework, const char* name, nb::handle x, use how) {
  const nb::object found = ask(framework.attr("view"), name, x, name_of(how));
  return keep(nb::cast<const held_view&>(found));
}

any_view call::sent(const any_view& here, use how) {
  const any_view there = temporary(here.extents(), here.format());
  if (how != use::write) copy(here, there);
  if (writes(how)) last_steps_.emplace_back([this, here, there] { copy(there, here); });
  return there;
}

/// Dense room on the queue's device, which lasts until the call ends.
any_view call::temporary(const integer_list& shape, element_format format) {
  held_view room = runner_->empty(shape, format);
  temporaries_.push_back(std::move(room.owner));
  return keep({room.elements, nullptr});
}

any_view call::keep(held_view view) {
  footprint_.bytes +=
      std::min(view.elements.size(), large_call_bytes + 1) * view.elements.element_size();
  if (view.owner) owners_.push_back(std::move(view.owner));
  return view.elements;
}

/// A new array and its memory, which lasts until the call ends.
std::pair<nb::object, any_view> call::empty(const integer_list& shape, const element_type& type) {
  const element_format format = format_of(type);
  nb::object room = type.model   ? empty_numpy(shape, {}, type.model)
                    : is_numpy() ? empty_numpy(shape, type.named, model_)
                    : is_plain_  ? empty_tensor(shape, format.dtype(), gpu_)
                                 : nb::none();
  void* start = nullptr;
  if (!room.is_none()) {
    start = is_numpy() ? start_of_numpy(room) : start_of_tensor(room);
  } else {
    const nb::object own = type.named ? ask(framework_.attr("type_named"), to_python(format))
                                      : ask(framework_.attr("type_of"), model_, to_python(format));
    room = ask(framework_.attr("empty"), to_python(shape), own, gpu_);
    start = pointer_from<void>(ask(framework_.attr("address"), room));
  }
  return {room, keep({{start, format, shape}, hold(room)})};
}

element_format call::format_of(const element_type& type) const {
  return type.named ? *type.named : first_.format();
}

/// Numbers may have the first array's byte order.
bool call::may_swap_bytes(const element_type& type) const {
  return is_numpy() && !type.named && !is_plain_ && first_.dtype() != dtype::opaque;
}

bool call::is_numpy() const { return framework_.is(hooks.numpy_framework); }

/// The library does not know the unit of a time, or the fields of a record.
void call::check_same_meaning(nb::handle out, const any_view& view,
                              const element_type& type) const {
  const bool is_time = view.dtype() == dtype::time64;
  const element_format expected = type.model ? dtype::time64 : first_.format();
  if (view.format() != expected || !(is_time || view.dtype() == dtype::opaque)) return;
  const nb::object ours = (type.model ? type.model : model_).attr("dtype");
  const nb::object theirs = out.attr("dtype");
  if (is_time ? ours.attr("name").equal(theirs.attr("name")) : ours.equal(theirs)) return;
  throw type_error("out has type " + text(theirs) +
                   (type.model ? " but values has " : " but x has ") + text(ours));
}

void call::copy(const any_view& from, const any_view& to) {
  step([&](queue& q) { stridewise::copy(q, from, to); });
}

void call::announce_writes() const {
  for (const auto& [framework, array] : written_) ask(framework.attr("was_written"), array);
}

nb::object call::finish() {
  for (const auto& step : last_steps_) step();
  if (!temporaries_.empty()) {
    const without_gil released;  // Freeing a GPU's memory waits for its work.
    temporaries_.clear();
  }
  for (auto& [array, is_new] : outputs_) {
    if (is_new && !is_plain_ && !is_numpy())
      array = ask(framework_.attr("result"), array, model_, gpu_);
  }
  if (outputs_.empty()) return nb::none();
  if (outputs_.size() == 1) return outputs_[0].array;
  nb::list all;
  for (const output& each : outputs_) all.append(each.array);
  return nb::tuple{all};
}

}  // namespace stridewise::python
