// An enumeration sort of a batch of lanes, each of which has one place in the processor's vectors.

#include "cpu/sort/short_lanes.hpp"

#include "core/layout/range.hpp"
#include "core/numbers/unsigned.hpp"
#include "cpu/lane_batch.hpp"
#include "cpu/sort/coder.hpp"
#include "cpu/tuning.hpp"

#include <stridewise/detail/memory_access.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace stridewise::detail::cpu {
namespace {

constexpr index_t width = tuning::lanes_per_batch;

template <class T>
using table = batch_table<T, tuning::longest_short_lane>;

template <class Key>
class batch_sort {
 public:
  batch_sort(const sort_job& job, index_range batch)
      : job_(&job), batch_(batch), length_(job.shape.length) {}

  void run(const coder<Key>& coding) {
    const sort_job& job = *job_;
    table<Key> keys;
    starts_of(job.keys_in).load(length_, keys.data());
    coding.in_vectors([&](auto code) { rank(keys, code); });
    if (job.keys_out.present()) {
      store(starts_of(job.keys_out), 0, [&](index_t i, index_t lane) { return keys[i][lane]; });
    }
    if (job.payload_out.present()) move_payloads();
  }

 private:
  using word = code_for<Key>;

  lane_starts starts_of(const operand& part) const { return {job_->shape, part, batch_}; }

  template <class Code>
  void rank(const table<Key>& keys, Code code) {
    table<word> codes;
    for (index_t i = 0; i < length_; ++i) {
      std::array<word, width> own;
      std::array<word, width> rank;
      std::ranges::transform(keys[i], own.begin(), code);
      rank.fill(static_cast<word>(i));
      for (index_t earlier = 0; earlier < i; ++earlier) {
#pragma omp simd
        for (index_t lane = 0; lane < width; ++lane) {
          const word overtakes = own[lane] < codes[earlier][lane] ? 1 : 0;
          rank[lane] -= overtakes;
          ranks_[earlier][lane] += overtakes;
        }
      }
      codes[i] = own;
      ranks_[i] = rank;
    }
  }

  /// Writes `element(i, lane)` at its rank, if that is kept.
  template <class Element>
  void store(const lane_starts& to, index_t offset, Element element) const {
    const index_t count = batch_.size();
    const index_t kept = job_->kept;
    const index_t stride = to.stride;
    if (kept == length_) {
      for (index_t i = 0; i < kept; ++i) {
#pragma GCC unroll 4
        for (index_t lane = 0; lane < count; ++lane) {
          const auto rank = static_cast<index_t>(ranks_[i][lane]);
          store_bytes(to.starts[lane] + rank * stride + offset, element(i, lane));
        }
      }
      return;
    }
    // Asking of each rank whether it is kept would be a branch that nothing predicts.
    table<decltype(element(0, 0))> sorted;
    for (index_t i = 0; i < length_; ++i) {
      for (index_t lane = 0; lane < count; ++lane) sorted[ranks_[i][lane]][lane] = element(i, lane);
    }
    for (index_t rank = 0; rank < kept; ++rank) {
      for (index_t lane = 0; lane < count; ++lane) {
        store_bytes(to.starts[lane] + rank * stride + offset, sorted[rank][lane]);
      }
    }
  }

  void move_payloads() const {
    const lane_starts lanes = starts_of(job_->payload_out);
    const index_t bytes = job_->payload.bytes();
    // The host needs no alignment, so a payload moves in the fewest parts that make up its size.
    for (index_t offset = 0; offset < bytes; offset += power_at_most(bytes - offset)) {
      with_unsigned(power_at_most(bytes - offset), [&]<class Part>(Part) {
        if (!job_->payload_in.present()) {
          return store(lanes, offset, [](index_t i, index_t) { return static_cast<Part>(i); });
        }
        table<Part> parts;
        lanes.load(length_, parts.data(), offset);
        store(lanes, offset, [&](index_t i, index_t lane) { return parts[i][lane]; });
      });
    }
  }

  const sort_job* job_;
  index_range batch_;
  index_t length_;
  table<word> ranks_;
};

}  // namespace

bool has_short_lanes(const sort_job& job) {
  return job.shape.length <= tuning::longest_short_lane &&
         job.shape.count >= tuning::fewest_short_lanes;
}

void sort_short_lanes(const sort_job& job) {
  with_unsigned(job.key_size, [&]<class Key>(Key) {
    const coder<Key> coding{job.order.as<Key>(), job.stable};
    for_each_batch(job.shape, [&](index_range batch) { batch_sort<Key>{job, batch}.run(coding); });
  });
}

}  // namespace stridewise::detail::cpu
