#pragma once

#include "core/jobs/scan.hpp"
#include "core/jobs/sort.hpp"
#include "core/layout/scratch_layout.hpp"
#include "opencl/runtime/stream.hpp"

namespace stridewise::detail::opencl {

/// Counted from the lowest.
struct digit_range {
  int first;
  int end;
};

/// Those in which the job's codes can differ.
digit_range digits_of(const sort_job& job);

/// A stable radix sort from the low bits, of a job's lanes or of its long segments. Each pass
/// counts the digits of each chunk, sums those counts, and scatters the chunks.
class radix_sort {
 public:
  /// Adds its scratch to `parts`. With segments, `tile_segments` lie `spacing` apart, and it sorts
  /// those that are longer than that.
  radix_sort(stream& on, const sort_job& job, digit_range digits, address scratch,
             scratch_layout& parts, address tile_segments = {}, index_t spacing = 0);

  void run(stream& on) const;

 private:
  /// The places that the keys, or their payload, move between.
  struct route {
    words element;
    operand in;
    operand out;
    operand spares[2];  ///< The second is `out` itself, where that serves.

    const operand& target(int passes_left) const {
      return passes_left == 0 ? out : spares[(passes_left + 1) % 2];
    }
  };

  route plan_route(words element, const operand& in, const operand& out, address scratch,
                   scratch_layout& parts) const;
  index_t chunk_length(const stream& on) const;
  /// Where the first pass reads.
  operand start(stream& on, const route& own) const;
  scan_job summing(index_t rows) const;
  kernel_variant count_variant(const stream& on) const;
  kernel_variant scatter_variant(const stream& on) const;

  sort_job job_;
  int first_digit_;
  int passes_;
  index_t position_size_;
  chunking cut_{};
  address tile_segments_;
  route keys_{};
  route payload_{};
  address counts_;
  address scan_scratch_;
};

}  // namespace stridewise::detail::opencl
