#pragma once

#include "core/jobs/scan.hpp"
#include "core/jobs/sort.hpp"
#include "core/layout/scratch_layout.hpp"
#include "opencl/runtime/stream.hpp"

#include <array>

namespace stridewise::detail::opencl {

/// A sample sort of one lane of 32-bit or 64-bit keys alone. Each round orders every tile by bucket
/// and writes it back whole, and the next step gathers a bucket's runs from many tiles.
class sample_sort {
 public:
  /// Enough for 2^32 keys in the smallest groups that suit.
  static constexpr int most_rounds = 4;

  /// Whether it can do the job, and is faster than the radix sort.
  static bool suits(stream& on, const sort_job& job);
  static int rounds_for(stream& on, const sort_job& job);

  /// Adds its scratch to `parts`. Any number of `rounds` from 1 to `most_rounds` sorts the keys.
  sample_sort(stream& on, const sort_job& job, int rounds, address scratch, scratch_layout& parts);

  void run(stream& on) const;

  /// Where in the scratch a `run` leaves these lists.
  const work_list& work_of(int round) const { return lists_[round].place; }
  const work_list& long_buckets() const { return first_round_.long_buckets; }

 private:
  /// The host never learns how much is listed, so it starts groups for the most that can be.
  struct bounded_list {
    work_list place;
    index_t most_segments;
    index_t most_tiles;
  };

  void lay_out_lists(scratch_layout& parts);
  void lay_out_tables(scratch_layout& parts);
  index_t longest_join(int round) const;
  scan_job summing(index_t tiles) const;

  sort_job job_;
  int rounds_;
  group_shape shape_;
  address scratch_;
  /// The last round writes to the first. The second is the output, where that is dense.
  std::array<operand, 2> buffers_;
  /// One for each round, and one for the sort on chip.
  std::array<bounded_list, most_rounds + 1> lists_{};
  sample_round first_round_{};
  address scan_scratch_;
};

}  // namespace stridewise::detail::opencl
