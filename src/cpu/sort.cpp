#include "core/jobs/sort.hpp"
#include "core/host/copy.hpp"
#include "core/host/threads.hpp"
#include "core/layout/scratch_layout.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/jobs.hpp"
#include "cpu/sort/key_sorter.hpp"
#include "cpu/sort/presorted.hpp"
#include "cpu/sort/segments.hpp"
#include "cpu/sort/short_lanes.hpp"
#include "cpu/sort/stable_sorter.hpp"
#include "cpu/tuning.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

namespace stridewise::detail::cpu {
namespace {

index_t buffer_bytes_for(const sort_job& job) {
  const index_t longest = std::clamp<index_t>(job.shape.length, 1, tuning::longest_tagged);
  const index_t to_sort = divide_up(longest * worker_set::bytes_per_record, 256) * 256;
  return may_merge(job) && to_sort < merge_buffer_bytes ? merge_buffer_bytes : to_sort;
}

index_t workers_for(const sort_job& job, index_t elements) {
  const index_t most =
      std::min(tuning::most_workers, tuning::most_buffer_bytes / buffer_bytes_for(job));
  return std::clamp<index_t>(elements / elements_per_thread, 1, most);
}

index_t slots_for(const sort_job& job) {
  const lanes& shape = job.shape;
  if (shape.length > tuning::longest_serial_lane) return 1;
  return std::min(shape.count, workers_for(job, shape.size()));
}

bool can_work_in(const sort_job& job, const operand& output, index_t element_size) {
  return output.present() && job.kept == job.shape.length &&
         job.shape.is_dense(output, element_size);
}

/// The scratch of a job. Several lanes are sorted at once, each in a slot of its own.
struct workspace {
  explicit workspace(const sort_job& job)
      : slots(slots_for(job)),
        keys_at_home(can_work_in(job, job.keys_out, job.key_size)),
        payloads_at_home(can_work_in(job, job.payload_out, job.payload.bytes())) {
    const index_t length = job.shape.length;
    scratch_layout slot;
    const bool distributes = length > tuning::longest_tagged;
    const index_t spare = distributes || may_merge(job) ? length : 0;
    spare_keys = slot.add(spare, job.key_size);
    spare_payloads = slot.add(spare, job.payload.bytes());
    marks = slot.add(distributes ? length / spare_room::keys_per_mark : 0, sizeof(std::uint16_t));
    home_keys = slot.add(keys_at_home ? 0 : length, job.key_size);
    home_payloads = slot.add(payloads_at_home ? 0 : length, job.payload.bytes());
    slot_bytes = slot.bytes();

    scratch_layout all;
    all.add(slots, slot_bytes);
    workers = slots == 1 ? workers_for(job, length) : slots;
    buffer_bytes = buffer_bytes_for(job);
    buffers = all.add(workers, buffer_bytes);
    bytes = all.bytes();
  }

  index_t slots;
  bool keys_at_home;  ///< Whether the sort works in the output.
  bool payloads_at_home;
  index_t spare_keys, spare_payloads, marks, home_keys, home_payloads, slot_bytes;
  index_t workers, buffers, buffer_bytes, bytes;
};

/// The first bytes of one lane's elements, which have any size.
using walk = strided_ptr<std::byte>;

void copy_lane(walk from, walk to, index_t length, index_t element_size) {
  if (from.get() == to.get() && from.byte_stride() == to.byte_stride()) return;
  if (length < tuning::shortest_planned_copy &&
      std::has_single_bit(static_cast<std::size_t>(element_size))) {
    return with_unsigned(element_size, [&]<class Word>(Word) {
      for (index_t i = 0; i < length; ++i) std::memcpy(&to[i], &from[i], sizeof(Word));
    });
  }
  copy_on_host({.shape = {.length = length},
                .element = {1, element_size},
                .from = {address_of(from.get()), from.byte_stride()},
                .to = {address_of(to.get()), to.byte_stride()}});
}

/// Where the sort reads a lane: in place if it is dense, or else from a copy in `home`.
column densely(walk lane, column home, index_t length) {
  if (lane.byte_stride() == home.element_size) return {lane.get(), home.element_size};
  copy_lane(lane, {home.first, home.element_size}, length, home.element_size);
  return home;
}

/// Whether a job that keeps a part of each lane can copy it straight to the outputs.
bool starts_with_kept(const sort_job& job, column keys, worker_set workers) {
  const auto is_dense = [&](const operand& output, index_t element_size) {
    return output.present() && output.stride == element_size;
  };
  return job.kept < job.shape.length && is_dense(job.keys_out, job.key_size) &&
         is_dense(job.payload_out, job.payload.bytes()) &&
         with_unsigned(
             job.key_size,
             [&]<class Key>(Key) {
               return is_presorted<Key>(keys.as<Key>({0, job.shape.length}),
                                        {job.order.as<Key>(), true},
                                        workers.enough_for(job.shape.length), std::less_equal{});
             });
}

/// Sorts the lanes [`begin`, `end`), one after another.
template <class Sorter>
void sort_lanes(const sort_job& job, index_t begin, index_t end, const workspace& space,
                std::byte* slot, worker_set workers) {
  const index_t length = job.shape.length;
  const index_t payload_size = job.payload.bytes();
  const auto in_slot = [&](index_t keys, index_t payloads) {
    return records{{slot + keys, job.key_size}, {slot + payloads, payload_size}};
  };
  records input{{}, {nullptr, payload_size}};
  records home = in_slot(space.home_keys, space.home_payloads);
  const Sorter sorter{job,
                      home,
                      {in_slot(space.spare_keys, space.spare_payloads),
                       reinterpret_cast<std::uint16_t*>(slot + space.marks)}};

  for (index_t lane = begin; lane < end; ++lane) {
    const auto lane_of = [&](const operand& part) { return job.shape.walk<std::byte>(part, lane); };
    const auto deliver = [&](column from, const operand& to) {
      copy_lane({from.first, from.element_size}, lane_of(to), job.kept, from.element_size);
    };
    if (space.keys_at_home) home.keys.first = lane_of(job.keys_out).get();
    if (space.payloads_at_home) home.payloads.first = lane_of(job.payload_out).get();
    input.keys = densely(lane_of(job.keys_in), home.keys, length);
    if (job.payload_in.present())
      input.payloads = densely(lane_of(job.payload_in), home.payloads, length);

    if (starts_with_kept(job, input.keys, workers)) {
      const worker_set enough = workers.enough_for(job.kept);
      copy_elements(input.keys, {lane_of(job.keys_out).get(), job.key_size}, {0, job.kept}, enough);
      copy_elements(input.payloads, {lane_of(job.payload_out).get(), payload_size}, {0, job.kept},
                    enough);
      continue;
    }
    if (job.segments.present()) {
      // The records outside every segment must come home too.
      copy_elements(input.keys, home.keys, {0, length}, workers.enough_for(length));
      copy_elements(input.payloads, home.payloads, {0, length}, workers.enough_for(length));
      sort_segments(job.segments, length, workers,
                    [&](index_t first, index_t last, worker_set own) {
                      sorter.sort(home, {first, last}, own);
                    });
    } else {
      sorter.sort(input, {0, length}, workers);
    }

    if (!space.keys_at_home && job.keys_out.present()) deliver(home.keys, job.keys_out);
    if (!space.payloads_at_home && payload_size > 0) deliver(home.payloads, job.payload_out);
  }
}

}  // namespace

template <>
index_t scratch_bytes(const sort_job& job) {
  return workspace{job}.bytes;
}

/// A bad offset is thrown before anything is written.
template <>
void run(const sort_job& job, address scratch) {
  if (job.segments.present()) report({first_bad_offset(job.segments, job.shape.length), job.call});
  if (job.shape.length == 0) return;
  if (has_short_lanes(job)) return sort_short_lanes(job);

  const workspace space{job};
  const worker_set all{scratch.pointer() + space.buffers, space.buffer_bytes,
                       static_cast<int>(space.workers)};
  const int threads = std::min(threads_for(job.shape.size()), static_cast<int>(space.slots));
  const auto sort_range = with_unsigned(job.key_size, [&]<class Key>(Key) {
    return job.stable ? &sort_lanes<stable_sorter<Key>> : &sort_lanes<key_sorter<Key>>;
  });
  parallel_for(threads, threads, [&](index_t slot) {
    sort_range(job, range_begin(job.shape.count, slot, threads),
               range_begin(job.shape.count, slot + 1, threads), space,
               scratch.pointer() + slot * space.slot_bytes,
               space.slots == 1 ? all : all.only(slot));
  });
}

}  // namespace stridewise::detail::cpu
