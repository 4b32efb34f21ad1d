#include "core/jobs/copy.hpp"
#include "core/host/copy.hpp"
#include "core/host/heap.hpp"
#include "core/host/stack.hpp"
#include "core/layout/derived_views.hpp"
#include "core/runtime/checks.hpp"
#include "core/runtime/overlap.hpp"
#include "core/runtime/scratch.hpp"

#include <stridewise/copy.hpp>

namespace stridewise::detail {
namespace {

void copy_on(backend& device, bool on_host, const any_const_view& from, const any_view& to) {
  const copy_job job = make_copy_job(from, to);
  const auto run = [&] { on_host ? copy_on_host(job) : device.run(&job, {}); };
  with_ample_stack(std::cref(run));
}

/// Sends each distinct element once, in a dense block that has the host's order, because a GPU
/// rearranges elements far faster than a CPU. A view that is such a block already serves as it.
void copy_across(backend& device, const any_const_view& from, const any_view& to, bool upload) {
  const any_const_view distinct = without_repeats(from);
  const any_const_view model = upload ? distinct : leading_part(to, distinct);
  const index_t bytes = distinct.size() * distinct.element_size();
  const auto block_at = [&](address origin) { return dense_like(model, origin, to.format()); };
  const auto allocate = [&](bool on_host) {
    return on_host ? allocate_on_host("copy", bytes) : borrow_scratch("copy", device, bytes);
  };

  const bool packs = !coincide(distinct, block_at(layout_of(from).origin)) || overlap(from, to);
  const bool unpacks = distinct.size() < to.size() || !coincide(to, block_at(layout_of(to).origin));
  const allocation source = packs ? allocate(upload) : allocation{{}, layout_of(from).origin};
  const allocation target = unpacks ? allocate(!upload) : allocation{{}, layout_of(to).origin};

  if (packs) copy_on(device, upload, distinct, block_at(source.start));
  // The host must not be handed what a bad index has spoiled.
  if (!upload) device.wait_and_report();
  device.transfer(source.start, target.start, bytes);
  if (unpacks) copy_on(device, !upload, repeated_like(block_at(target.start), to), to);
}

void copy_within(backend& device, const any_const_view& from, const any_view& to, bool on_host) {
  if (coincide(from, to)) return;
  if (on_host) device.wait();
  if (!overlap(from, to)) return copy_on(device, on_host, from, to);

  const index_t bytes = to.size() * to.element_size();
  const allocation memory =
      on_host ? allocate_on_host("copy", bytes) : borrow_scratch("copy", device, bytes);
  const any_view block = dense_like(to, memory.start, to.format());
  copy_on(device, on_host, from, block);
  copy_on(device, on_host, block, to);
}

}  // namespace

void copy(queue& q, const any_const_view& from, const any_view& to) {
  backend& device = *backend_of(q);
  const checker check{"copy", device};
  const argument source{"from", from};
  const argument target{"to", to};
  check.same_shape(target, source);
  check.same_format(target, source);
  const bool from_host = check.locate(source) == reach::transfer;
  const bool to_host = check.locate(target) == reach::transfer;
  check.writable(target);
  if (to.empty()) return;

  guarding_heap("copy", [&] {
    (from_host == to_host ? copy_within : copy_across)(device, from, to, from_host);
  });
}

}  // namespace stridewise::detail
