#include "opencl/sort/sample_sort.hpp"

#include "core/layout/lanes.hpp"
#include "opencl/jobs.hpp"
#include "opencl/sort/records.hpp"
#include "opencl/tuning.hpp"

#include <algorithm>
#include <chrono>

namespace stridewise::detail::opencl {
namespace {

/// Each bucket's sums start a cache line.
constexpr index_t sums_in_a_line = 32;

struct step {
  std::string_view file;
  const char* name;
  bool reads_input = false;
};

constexpr step choose_splitters{"sample_sort/choose_splitters.cl", "choose_splitters"};
constexpr step partition_input{"sample_sort/partition.cl", "partition", true};
constexpr step partition_runs{"sample_sort/partition.cl", "partition"};
constexpr step list_buckets{"sample_sort/list_buckets.cl", "list_buckets"};
constexpr step sort_buckets{"sample_sort/sort_buckets.cl", "sort_buckets"};
constexpr step write_long_buckets{"sample_sort/long_buckets.cl", "write_long_buckets"};

/// All ask for the local memory of the largest, since they must agree on the size of a group.
kernel_variant variant_of(const step& own, const sort_job& job) {
  return {.file = own.file,
          .name = own.name,
          .defines = own.reads_input ? key_macros(job).with("FIRST_ROUND") : key_macros(job),
          .items = sort_items,
          .local_bytes_each = padded_bytes(sort_items, job.key_size) + team_bytes(sizeof(uint)),
          .is_large = true};
}

/// The sample changes only the time. If it were known, keys could be arranged to hide from it.
uint fresh_seed() {
  return static_cast<uint>(std::chrono::steady_clock::now().time_since_epoch().count());
}

}  // namespace

bool sample_sort::suits(stream& on, const sort_job& job) {
  const lanes& shape = job.shape;
  if (job.stable || job.key_size < 4 || shape.count != 1 || job.kept != shape.length ||
      shape.length > UINT32_MAX || !on.device().has_fast_local_memory) {
    return false;
  }
  const index_t size = on.largest_shape(variant_of(sort_buckets, job)).size;
  const auto takes_size = [&](const step& own) {
    return on.kernel(variant_of(own, job)).size == size;
  };
  return size >= smallest_sampling_group &&
         std::ranges::all_of(std::array{choose_splitters, partition_input, partition_runs,
                                        list_buckets, sort_buckets, write_long_buckets},
                             takes_size);
}

int sample_sort::rounds_for(stream& on, const sort_job& job) {
  const group_shape shape = on.kernel(variant_of(sort_buckets, job));
  // So few keys leave the device idle, and long buckets cost less than a second round's launches.
  if (job.shape.length <= shape.size * shape.tile()) return 1;
  int rounds = 1;
  for (index_t reach = shape.size * shape.tile() / buckets_in_a_tile; reach < job.shape.length;
       reach *= shape.size) {
    ++rounds;
  }
  return rounds;
}

sample_sort::sample_sort(stream& on, const sort_job& job, int rounds, address scratch,
                         scratch_layout& parts)
    : job_(job),
      rounds_(rounds),
      shape_(on.kernel(variant_of(sort_buckets, job))),
      scratch_(scratch) {
  const lanes& lane = job.shape;
  const auto spare = [&] {
    return dense_operand(lane, scratch + parts.add(lane.length, job.key_size), job.key_size);
  };
  buffers_ = {spare(), lane.is_dense(job.keys_out, job.key_size) ? job.keys_out : spare()};
  lay_out_lists(parts);
  lay_out_tables(parts);
  scan_scratch_ = scratch + parts.add(scratch_bytes(on, summing(lists_[rounds - 1].most_tiles)));
}

index_t sample_sort::longest_join(int round) const {
  index_t longest = shape_.tile();
  for (int later = round + 1; later < rounds_; ++later)
    longest *= shape_.size / joined_buckets_in_a_tile;
  return longest;
}

void sample_sort::lay_out_lists(scratch_layout& parts) {
  const auto add_list = [&](index_t segments, index_t tiles, index_t bytes_for_a_tile) {
    return work_list{parts.add(sizeof(list_sizes)), parts.add(segments, sizeof(segment)),
                     parts.add(tiles, bytes_for_a_tile)};
  };
  const index_t length = job_.shape.length;
  const index_t full_tiles = length / shape_.tile();
  index_t segments = 1;
  for (int round = 0; round < rounds_; ++round) {
    const index_t tiles = full_tiles + segments;
    lists_[round] = {add_list(segments, tiles, sizeof(tile_task)), segments, tiles};
    // Two neighbouring joins of one segment would be one if they were short enough.
    segments = std::min(segments * shape_.size, segments + 2 * length / longest_join(round));
  }
  lists_[rounds_] = {add_list(segments, 0, 0), segments, 0};
  first_round_.long_buckets = add_list(full_tiles, 2 * full_tiles, sizeof(uint));
}

void sample_sort::lay_out_tables(scratch_layout& parts) {
  const bounded_list& longest = lists_[rounds_ - 1];
  first_round_.splitters = parts.add(longest.most_segments * shape_.size, job_.key_size);
  first_round_.run_ends = parts.add(longest.most_tiles * shape_.size, sizeof(ushort));
  const index_t sums = divide_up(longest.most_tiles, sums_in_a_line) * sums_in_a_line;
  first_round_.run_sums = parts.add(sums * shape_.size, sizeof(uint));
  first_round_.sums_per_bucket = static_cast<uint>(sums);
}

/// It also transposes the table: a tile's ends are written together, and a bucket's sums are read
/// together. Rows that no tile has written lie last, so they change no sum that is read.
scan_job sample_sort::summing(index_t tiles) const {
  constexpr index_t end_size = sizeof(ushort);
  constexpr index_t sum_size = sizeof(uint);
  const sample_round& plan = first_round_;
  return {{{tiles, shape_.size, 1, {shape_.size}},
           make_arithmetic(op::sum, dtype::uint16, dtype::uint32, sum_size),
           {scratch_ + plan.run_ends, shape_.size * end_size, {end_size}},
           {scratch_ + plan.run_sums, sum_size, {plan.sums_per_bucket * sum_size}}}};
}

void sample_sort::run(stream& on) const {
  sample_round plan = first_round_;
  plan.length = static_cast<uint>(job_.shape.length);
  operand from = job_.keys_in;
  operand to;
  const auto launch = [&](const step& own, index_t groups) {
    on.launch(on.kernel(variant_of(own, job_)), groups, to.origin, to.stride, from.origin,
              from.stride, scratch_, plan, masks_of(job_.order));
  };

  for (int round = 0; round < rounds_; ++round) {
    const bounded_list& own = lists_[round];
    plan.own = own.place;
    plan.next = lists_[round + 1].place;
    plan.longest_join = static_cast<uint>(std::min(longest_join(round), job_.shape.length));
    plan.seed = fresh_seed();
    plan.is_first = cl_int{round == 0};
    plan.is_last = cl_int{round == rounds_ - 1};
    to = buffers_[(rounds_ - 1 - round) % 2];
    launch(choose_splitters, own.most_segments);
    launch(round == 0 ? partition_input : partition_runs, own.most_tiles);
    opencl::run(on, summing(own.most_tiles), scan_scratch_);
    from = to;
    launch(list_buckets, own.most_segments);
  }
  to = job_.keys_out;
  launch(sort_buckets, lists_[rounds_].most_segments);
  launch(write_long_buckets, std::min(2 * divide_up(job_.shape.length, shape_.tile()),
                                      long_bucket_groups * on.device().processors));
}

}  // namespace stridewise::detail::opencl
