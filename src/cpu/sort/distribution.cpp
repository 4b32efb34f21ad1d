#include "cpu/sort/distribution.hpp"

#include "core/numbers/unsigned.hpp"
#include "cpu/simd.hpp"

#include <limits>
#include <span>

namespace stridewise::detail::cpu {

static_assert(8 * tuning::longest_chunk <= worker_set::full_buffer_bytes);
static_assert(tuning::longest_chunk <= std::numeric_limits<std::uint16_t>::max());
// The marks of the shortest chunk must fit beside it.
static_assert((tuning::most_buckets + 2) * spare_room::keys_per_mark <=
              std::min(tuning::longest_chunk / 2, elements_per_thread));

distribution::distribution(index_range range, index_t buckets, const spare_room& spare,
                           worker_set workers)
    : range_(range),
      buckets_(buckets),
      workers_(workers),
      spare_(spare),
      marks_(spare.marks + range.begin / spare_room::keys_per_mark),
      chunk_count_(divide_up(range.size(), tuning::longest_chunk * workers.size) * workers.size),
      chunk_size_(divide_up(range.size(), chunk_count_)) {}

void distribution::add_up_marks() {
  std::ranges::fill(starts_, range_.begin);
  with_wide_vectors([&] {
    const index_t last = buckets_;
    for (index_t chunk = 0; chunk < chunk_count_; ++chunk) {
      const std::uint16_t* const marks = marks_of(chunk);
      for (index_t bucket = 0; bucket <= last; ++bucket) starts_[bucket] += marks[bucket];
    }
  });
}

void distribution::collect(index_t bucket, column records::* which, void* to,
                           worker_set workers) const {
  const column from = spare_.chunks.*which;
  if (from.element_size == 0) return;
  const auto run = [&](index_t chunk) {
    const std::uint16_t* const marks = marks_of(chunk) + bucket;
    return std::span{from.at(chunk_begin(chunk) + marks[0]),
                     from.at(chunk_begin(chunk) + marks[1])};
  };
  const auto prefetch = [](std::span<std::byte> bytes) {
    // The processor follows a longer run by itself.
    prefetch_bytes(bytes.data(), 0, std::min<std::size_t>(bytes.size() + 63, 1024));
  };
  workers.for_each_range(chunk_count_, [&](worker_set, index_t begin, index_t end) {
    auto* next = static_cast<std::byte*>(to);
    for (index_t chunk = 0; chunk < begin; ++chunk) next += run(chunk).size();
    for (index_t chunk = begin; chunk < end; ++chunk) {
      if (chunk + tuning::runs_ahead < end) prefetch(run(chunk + tuning::runs_ahead));
      next = std::copy_n(run(chunk).data(), run(chunk).size(), next);
    }
  });
}

}  // namespace stridewise::detail::cpu
