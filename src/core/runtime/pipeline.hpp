#pragma once

#include "core/host/heap.hpp"
#include "core/host/stack.hpp"
#include "core/layout/scratch_layout.hpp"
#include "core/runtime/backend.hpp"
#include "core/runtime/scratch.hpp"

#include <stridewise/any_view.hpp>

#include <cstdint>
#include <initializer_list>

namespace stridewise::detail {

/// Queues the jobs that make up one call, and hands out its scratch.
///
/// A call must have all of its scratch before it writes. So its steps, a function of a pipeline,
/// run twice: first as a rehearsal that only adds up the scratch. What is reserved through a copy
/// of a pipeline is free again once that copy is no longer used.
class pipeline {
 public:
  template <class Steps>
  static index_t rehearse(backend& device, const Steps& steps) {
    index_t most = 0;
    const auto count = [&] { steps(pipeline{nullptr, device, unplaced_scratch(), &most}); };
    with_ample_stack(std::cref(count));
    return most;
  }

  template <class Steps>
  static void perform(const char* call, backend& device, address scratch, const Steps& steps) {
    const auto jobs = [&] { steps(pipeline{call, device, scratch, nullptr}); };
    const auto queue_them = [&] { device.queue_together(std::cref(jobs)); };
    with_ample_stack(std::cref(queue_them));
  }

  /// Does both, with borrowed scratch.
  template <class Steps>
  static void run(const char* call, backend& device, const Steps& steps) {
    guarding_heap(call, [&] {
      const allocation scratch = borrow_scratch(call, device, rehearse(device, steps));
      perform(call, device, scratch.start, steps);
    });
  }

  const backend& device() const { return *device_; }

  /// A view in scratch, as `dense_like` lays it out.
  any_view reserve(const any_const_view& model, element_format format, int innermost = -1);

  /// A row-major view in scratch.
  any_view reserve(element_format format, std::initializer_list<index_t> extents);

  /// The view, or if its numbers are not aligned, a copy in scratch.
  any_const_view aligned(const any_const_view& view);

  /// As the function `overlap`, with the same answer in the rehearsal.
  bool overlap(const any_const_view& a, const any_const_view& b) const;

  template <class Job>
  void submit(Job job) const {
    if constexpr (requires { job.call; }) job.call = call_;
    // A job's own scratch comes last, so only the rehearsal needs its size.
    const bool asks = takes_scratch<Job> && rehearsing();
    const address scratch = pipeline{*this}.take(asks ? device_->scratch_bytes(&job) : 0, 1);
    if (!rehearsing()) device_->run(&job, scratch);
  }

  /// Does nothing if the views are empty or the same.
  void copy(const any_const_view& from, const any_view& to) const;
  /// Sets every element, which may be none, to an integer or to the bytes of 0.
  void fill(const any_view& to, std::int64_t value) const;
  /// `to` may be empty, or overlap the others.
  void gather(const any_const_view& from, const any_const_view& indices, const any_view& to,
              int axis) const;

 private:
  pipeline(const char* call, backend& device, address scratch, index_t* most)
      : call_(call), device_(&device), scratch_(scratch), most_(most) {}

  bool rehearsing() const { return most_ != nullptr; }
  address take(index_t count, index_t element_size);

  const char* call_;
  backend* device_;
  address scratch_;
  scratch_layout parts_;
  index_t* most_;
};

}  // namespace stridewise::detail
