// Counts the words of all rows as one sequence, so a block is full whatever their width. Its first
// threads each look up a row's index, and then all copy.

#include "cuda/gather/rows.hpp"

#include "cuda/raise.cuh"
#include "cuda/runtime.hpp"
#include "cuda/tile/cursor.cuh"

#include <algorithm>
#include <cstdint>

namespace stridewise::detail::cuda {
namespace {

/// The words that a thread has in flight.
constexpr int batch_of(index_t word_size) { return word_size <= 4 ? 16 : word_size == 8 ? 8 : 4; }
constexpr int most_rows = batch_of(1) * tile_threads / fewest_words_in_row + 1;
static_assert(most_rows <= tile_threads);

struct row_arguments {
  gather_job job;
  divisor by_width;
  /// A block sees a row that is wider than its tile as if it had the tile's width.
  divisor by_seen_width;
  divisor by_length;
  fault_sink faults;
};

/// Where a row comes from and goes to. Both are null if it is not moved.
template <class Word>
struct row_ends {
  const Word* from;
  Word* to;
};

/// Sets `stray` if the row's index is out of range.
template <class Word>
__device__ row_ends<Word> find_row(const row_arguments& given, index_t row, index_t& stray) {
  const gather_job& job = given.job;
  if (row >= job.shape.size()) return {};
  const auto [lane, item] = given.by_length.divide(row);
  const std::byte* const place = &job.shape.walk<std::byte>(job.indices, lane)[item];
  if (job.count.present() && place >= job.end_of_indices()) return {};
  index_t index = 0;
  job.axis.with_index_type(
      [&]<class Index>(Index) { index = widen<index_t>(*reinterpret_cast<const Index*>(place)); });
  const index_t position = job.axis.position(index);
  if (position < 0) stray = index;
  return {add_bytes(&job.shape.walk<Word>(job.from, lane)[item],
                    max(position, index_t{0}) * job.axis.stride),
          &job.shape.walk<Word>(job.to, lane)[item]};
}

template <class Word>
__global__ void __launch_bounds__(tile_threads, blocks_at_once(6, tile_threads))
    row_gather_kernel(const __grid_constant__ row_arguments given) {
  constexpr int batch = batch_of(sizeof(Word));
  constexpr int tile_words = batch * tile_threads;
  __shared__ row_ends<Word> rows[most_rows];
  const index_t width = given.job.element.count;
  const auto [first_row, skipped] = given.by_width.divide(index_t{blockIdx.x} * tile_words);
  const auto seen_width = static_cast<int>(min(width, index_t{tile_words}));
  const auto seen_skipped = static_cast<int>(max(seen_width - (width - skipped), index_t{0}));

  index_t stray = 0;
  if (const int own = thread_index(); own * seen_width < seen_skipped + tile_words) {
    row_ends<Word> row = find_row<Word>(given, first_row + own, stray);
    if (own == 0 && row.to != nullptr) {
      row.from += skipped - seen_skipped;
      row.to += skipped - seen_skipped;
    }
    rows[own] = row;
  }
  __syncthreads();

  const auto locate = [&](int first, int i) {
    return given.by_seen_width.divide_small(first + i * tile_threads);
  };
  const int first = seen_skipped + thread_index();
  Word words[batch]{};
  unrolled<batch>([&](int i) {
    const auto [row, word] = locate(first, i);
    if (const Word* from = rows[row].from) words[i] = in_global_memory(from)[word];
  });
  // The compiler must not know that this is the same number, or it spills all the quotients.
  const int first_again = from_thread(first, index_in_warp());
  unrolled<batch>([&](int i) {
    const auto [row, word] = locate(first_again, i);
    if (Word* const to = rows[row].to) in_global_memory(to)[word] = words[i];
  });
  raise_stray_index(given.faults, given.job.axis, stray);
}

auto* kernel_for(index_t word_size) {
  return with_word(word_size, []<class Word>(Word) { return row_gather_kernel<Word>; });
}

class row_gather final : public runner<gather_job> {
 public:
  row_gather() {
    for (const int size : word_sizes) load_kernel(kernel_for(size), 0);
  }

  void run(const gather_job& job, address /*scratch*/, const destination& on) const override {
    const index_t width = job.element.count;
    const index_t tile_words = index_t{batch_of(job.element.size)} * tile_threads;
    const row_arguments arguments{job, divisor{width}, divisor{std::min(width, tile_words)},
                                  divisor{job.shape.length}, on.faults_of(job.call)};
    launch_kernel(kernel_for(job.element.size), divide_up(job.shape.size() * width, tile_words),
                  tile_threads, 0, on.stream, arguments);
  }
};

}  // namespace

loaded<gather_job> load_row_gather() { return std::make_unique<row_gather>(); }

}  // namespace stridewise::detail::cuda
