#include "cpu/sort.hpp"

#include "core/copy.hpp"
#include "core/memory.hpp"
#include "core/threads.hpp"
#include "cpu/radix_sort.hpp"
#include "cpu/segments.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace stridewise::detail::cpu {
namespace {

/// More threads than this gain nothing on one lane, and the bound keeps scratch sizes independent
/// of the thread count, which a caller may change at any time.
constexpr index_t max_shares = 256;

/// Longer lanes are sorted one at a time, by all threads.
constexpr index_t longest_serial_lane = index_t{1} << 18;

index_t slots_for(const lanes& shape) {
  if (shape.length > longest_serial_lane) return 1;
  return std::min({shape.count, shape.size() / elements_per_thread + 1, max_shares});
}

bool can_work_in(const sort_job& job, const operand& output, index_t element_size) {
  return output.present() && job.kept == job.shape.length &&
         job.shape.is_dense(output, element_size);
}

/// The scratch of a job. Several lanes are sorted at once, each in a slot of its own.
struct workspace {
  explicit workspace(const sort_job& job)
      : slots(slots_for(job.shape)),
        keys_at_home(can_work_in(job, job.keys_out, job.key_size)),
        payloads_at_home(can_work_in(job, job.payload_out, job.payload.bytes())) {
    const index_t length = job.shape.length;
    scratch_layout slot;
    spare_keys = slot.add(length, job.key_size);
    spare_payloads = slot.add(length, job.payload.bytes());
    home_keys = slot.add(keys_at_home ? 0 : length, job.key_size);
    home_payloads = slot.add(payloads_at_home ? 0 : length, job.payload.bytes());
    slot_bytes = slot.bytes();

    scratch_layout all;
    all.add(slots, slot_bytes);
    share_count = slots == 1 ? std::min(length / elements_per_thread, max_shares) : 0;
    shares = all.add(share_count, sizeof(share_state));
    bytes = all.bytes();
  }

  index_t slots;
  bool keys_at_home;  ///< Whether the sort works in the output.
  bool payloads_at_home;
  index_t spare_keys, spare_payloads, home_keys, home_payloads, slot_bytes;
  index_t share_count, shares, bytes;
};

/// The first bytes of one lane's elements, which have any size.
using column = strided_ptr<std::byte>;

void copy_column(column from, column to, index_t length, index_t element_size) {
  if (from.get() == to.get() && from.byte_stride() == to.byte_stride()) return;
  // Planning a copy costs more than a short one.
  if (length < 4096 && std::has_single_bit(static_cast<std::size_t>(element_size))) {
    return with_unsigned(element_size, [&]<class Word>(Word) {
      for (index_t i = 0; i < length; ++i) std::memcpy(&to[i], &from[i], sizeof(Word));
    });
  }
  copy_on_host({.shape = {.length = length},
                .element = {1, element_size},
                .from = {address_of(from.get()), from.byte_stride()},
                .to = {address_of(to.get()), to.byte_stride()}});
}

void write_positions(std::byte* to, index_t length, index_t size) {
  with_unsigned(size, [&]<class Index>(Index) {
    parallel_shares(threads_for(length), length, [&](index_t begin, index_t end) {
      for (index_t i = begin; i < end; ++i) reinterpret_cast<Index*>(to)[i] = static_cast<Index>(i);
    });
  });
}

template <class Key>
void sort_records(const sort_job& job, records<Key> home, records<Key> spare,
                  std::span<share_state> shares) {
  const key_order<Key> order = job.order.as<Key>();
  const index_t size = job.payload.bytes();
  const auto run = [&]<index_t PayloadSize, class Code>(Code code) {
    const radix_sort<Key, PayloadSize, Code> sort{home, spare, size, code};
    job.segments.present() ? sort_segments(job.segments, shares, sort)
                           : sort(0, job.shape.length, shares);
  };
  const auto canonical = [order](Key key) { return order.canonical(key); };

  if (!job.stable) {
    run.template operator()<0>([order](Key key) { return order.encode(key); });
  } else if (size == 4) {
    run.template operator()<4>(canonical);
  } else if (size == 8) {
    run.template operator()<8>(canonical);
  } else {
    run.template operator()<any_size>(canonical);
  }
}

void sort_lane(const sort_job& job, index_t lane, const workspace& space, std::byte* slot,
               std::span<share_state> shares) {
  const auto lane_of = [&](const operand& part) { return job.shape.walk<std::byte>(part, lane); };
  const index_t length = job.shape.length;
  const index_t payload_size = job.payload.bytes();
  const column keys =
      space.keys_at_home ? lane_of(job.keys_out) : column{slot + space.home_keys, job.key_size};
  const column payloads = space.payloads_at_home ? lane_of(job.payload_out)
                                                 : column{slot + space.home_payloads, payload_size};

  copy_column(lane_of(job.keys_in), keys, length, job.key_size);
  if (job.payload_in.present()) {
    copy_column(lane_of(job.payload_in), payloads, length, payload_size);
  } else if (payload_size > 0) {
    write_positions(payloads.get(), length, payload_size);
  }

  with_unsigned(job.key_size, [&]<class Key>(Key) {
    sort_records<Key>(
        job, {reinterpret_cast<Key*>(keys.get()), payloads.get()},
        {reinterpret_cast<Key*>(slot + space.spare_keys), slot + space.spare_payloads}, shares);
  });

  if (job.keys_out.present()) copy_column(keys, lane_of(job.keys_out), job.kept, job.key_size);
  if (payload_size > 0) copy_column(payloads, lane_of(job.payload_out), job.kept, payload_size);
}

}  // namespace

index_t scratch_bytes(const sort_job& job) { return workspace{job}.bytes; }

fault sort(sort_job job, std::byte* scratch) {
  const fault found =
      job.segments.present() ? first_bad_offset(job.segments, job.shape.length) : fault{};
  if (found.kind != fault::none) job.segments.count = 0;
  if (job.shape.length == 0) return found;

  const workspace space{job};
  const std::span shares{reinterpret_cast<share_state*>(scratch + space.shares),
                         static_cast<std::size_t>(space.share_count)};
  const int threads = std::min(threads_for(job.shape.size()), static_cast<int>(space.slots));
  parallel_for(threads, threads, [&](index_t slot) {
    const index_t end = share_begin(job.shape.count, slot + 1, threads);
    for (index_t lane = share_begin(job.shape.count, slot, threads); lane < end; ++lane) {
      sort_lane(job, lane, space, scratch + slot * space.slot_bytes, shares);
    }
  });
  return found;
}

}  // namespace stridewise::detail::cpu
