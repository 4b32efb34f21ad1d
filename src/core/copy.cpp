#include "core/copy.hpp"

#include "core/checks.hpp"
#include "core/lanes.hpp"
#include "core/memory.hpp"
#include "core/overlap.hpp"

#include <stridewise/copy.hpp>

#include <algorithm>
#include <array>

namespace stridewise::detail {
namespace {

words widest_words(const any_const_view& from, const any_const_view& to) {
  const index_t most = 16 | to.element_size();
  const index_t size = std::min(layout_of(from).alignment(most), layout_of(to).alignment(most));
  return {size, to.element_size() / size};
}

/// One end of a copy that passes through a dense block: the view itself if it is such a block.
class staging {
 public:
  staging(backend& device, const any_const_view& view, bool on_host, const any_const_view& model)
      : device_(&device),
        on_host_(on_host),
        block_(dense_like(model, layout_of(view).origin, view.format())) {
    if (coincide(view, block_)) return;
    const index_t bytes = view.size() * view.element_size();
    memory_ = on_host ? allocate_on_host("copy", bytes) : borrow_scratch("copy", device, bytes);
    block_ = dense_like(model, memory_.start, view.format());
  }

  address start() const { return layout_of(block_).origin; }
  void pack(const any_const_view& from) const { run(make_copy_job(from, block_)); }
  void unpack(const any_view& to) const { run(make_copy_job(block_, to)); }

 private:
  void run(const copy_job& job) const {
    if (!memory_.owner) return;
    on_host_ ? copy_on_host(job) : device_->copy(job);
  }

  backend* device_;
  bool on_host_;
  any_view block_;
  allocation memory_;
};

void copy_across(backend& device, const any_const_view& from, const any_view& to, bool upload) {
  // The block has the host's order, because a GPU rearranges elements far faster than a CPU.
  const any_const_view model = upload ? from : any_const_view{to};
  const staging source{device, from, upload, model};
  const staging target{device, to, !upload, model};
  source.pack(from);
  device.transfer(source.start(), target.start(), to.size() * to.element_size());
  target.unpack(to);
}

void copy_within(backend& device, const any_const_view& from, const any_view& to, bool on_host) {
  const auto run = [&](const copy_job& job) { on_host ? copy_on_host(job) : device.copy(job); };
  if (coincide(from, to)) return;
  if (on_host) device.wait();
  if (!overlap(from, to)) return run(make_copy_job(from, to));

  const index_t bytes = to.size() * to.element_size();
  const allocation memory =
      on_host ? allocate_on_host("copy", bytes) : borrow_scratch("copy", device, bytes);
  const any_view block = dense_like(to, memory.start, to.format());
  run(make_copy_job(from, block));
  run(make_copy_job(block, to));
}

}  // namespace

copy_job make_copy_job(const any_const_view& from, const any_view& to) {
  copy_job job;
  job.element = widest_words(from, to);
  job.shape = split_into_lanes(
      std::array<binding, 2>{{{&layout_of(to), &job.to}, {&layout_of(from), &job.from}}});
  return job;
}

copy_job make_gather_job(const any_const_view& from, const any_const_view& indices,
                         const any_view& to, int axis) {
  copy_job job;
  job.element = widest_words(from, to);
  job.index_size = indices.element_size();
  job.index_stride = from.byte_stride(axis);
  any_layout lane_starts = layout_of(from);
  lane_starts.strides[axis] = 0;
  any_layout repeated = layout_of(indices);
  while (repeated.rank < to.rank()) repeated.append(to.extent(repeated.rank), 0);
  job.shape = split_into_lanes(std::array<binding, 3>{
      {{&layout_of(to), &job.to}, {&lane_starts, &job.from}, {&repeated, &job.indices}}});
  return job;
}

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

  if (from_host == to_host) {
    copy_within(device, from, to, from_host);
  } else {
    copy_across(device, from, to, from_host);
  }
}

}  // namespace stridewise::detail
