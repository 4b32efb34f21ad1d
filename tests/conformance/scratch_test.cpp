#include "algorithms/sort/steps.hpp"
#include "support/sample_calls.hpp"
#include "support/trial.hpp"

#include <cstdint>
#include <numeric>

namespace {

using testing::ElementsAre;

SUITE_ON_EVERY_DEVICE(scratch);

std::vector<std::uint32_t> descending_keys(index_t size) {
  std::vector<std::uint32_t> keys(size);
  std::iota(keys.rbegin(), keys.rend(), 0);
  return keys;
}

TEST_P(scratch, a_failed_allocation_leaves_the_keys_unchanged) {
  const auto allocator = std::make_shared<recording_allocator>(q().device());
  sw::queue limited{q().device(), allocator};
  const auto host = descending_keys(1 << 24);
  auto keys = upload(host);
  allocator->allowed = 0;
  EXPECT_THAT([&] { sw::sort(limited, keys); },
              refuses<sw::out_of_memory>("sort: cannot allocate"));
  limited.wait();
  EXPECT_EQ(download(keys), host);

  allocator->allowed = 1;
  sw::sort(limited, keys);
  limited.wait();
  EXPECT_EQ(download(keys), std::vector(host.rbegin(), host.rend()));
  EXPECT_EQ(allocator->outstanding, 0);
}

TEST_P(scratch, every_call_takes_at_most_one_block_and_before_it_writes) {
  std::shared_ptr<recording_allocator> allocator;
  int leaked = 0;
  const resource blocks{.fail_after = [&](int successes) { allocator->allowed = successes; },
                        .has_failed =
                            [&] {
                              EXPECT_LE(allocator->requests.size(), 1);
                              leaked += allocator->outstanding;
                              return allocator->requests.size() >
                                     std::exchange(allocator->allowed, SIZE_MAX);
                            },
                        .out = [&] { return leaked; },
                        .open =
                            [&] {
                              allocator = std::make_shared<recording_allocator>(q().device());
                              return sw::queue{q().device(), allocator};
                            }};
  EXPECT_GT(sample_calls{q().device()}.expect_failures_to_be_harmless(blocks), 14);
}

TEST_P(scratch, may_come_from_the_block_that_holds_the_views) {
  struct front_of_block : sw::scratch_allocator {
    void* allocate(std::size_t /*bytes*/) override { return start; }
    void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override {}
    void* start = nullptr;
  };
  constexpr index_t first = 4096;
  sw::array<int> block{q(), first + 5};
  const auto allocator = std::make_shared<front_of_block>();
  allocator->start = start_of(block).base;
  sw::queue own{q().device(), allocator};
  const auto keys = block.view().slice(0, first, first + 4);
  const auto one_further = block.view().slice(0, first + 1, first + 5);
  const std::vector unsorted{5, 3, 7, 1};
  sw::copy(own, unsorted, keys);
  sw::sort_copy(own, keys, one_further);
  own.wait();
  EXPECT_THAT(download(one_further), ElementsAre(1, 3, 5, 7));
}

TEST_P(scratch, more_than_the_device_has_is_out_of_memory) {
  auto keys = upload<int>({2, 1});
  for (const index_t huge : {index_t{1} << 46, index_t{1} << 50}) {
    EXPECT_THROW((sw::array<int>{q(), huge}), sw::out_of_memory);
    EXPECT_THROW(sw::sort(q(), view_at(start_of(keys), sw::dtype::int32, {huge})),
                 sw::out_of_memory);
    EXPECT_THROW((sw::radix_sorter<int>{q(), huge}), sw::out_of_memory);
  }
  sw::sort(q(), keys);
  EXPECT_THAT(download(keys), ElementsAre(1, 2));
}

/// Asks a back end what it needs, for views that need not exist.
index_t scratch_for(sw::queue& q, sw::detail::sort_call call) {
  call.options.axis = 0;
  return sw::detail::pipeline::rehearse(*sw::detail::backend_of(q),
                                        [&](const auto& work) { sort_steps(work, call); });
}

/// What the manual promises for dense keys and values.
index_t plain_bound(sw::queue& q, index_t size, index_t bytes_a_key) {
  const bool small_buckets = q.device().kind() == sw::device_kind::cuda &&
                             sw::detail::backend_of(q)->limits().local_memory_bytes < 99 << 10;
  return size * bytes_a_key * 5 / 4 + (32 << 20) + (small_buckets ? size : 0);
}

TEST_P(scratch, stays_within_its_bound) {
  alignas(16) static std::byte anchor;
  const auto place = [](index_t offset, sw::element_format format, index_t size, index_t stride) {
    const auto origin = sw::detail::address_of(&anchor) + offset;
    return sw::any_view{sw::detail::any_layout::strided(origin, format.size(), 1, &size, &stride),
                        format};
  };
  constexpr index_t apart = index_t{1} << 50;
  for (index_t size = 1000; size < index_t{1} << 34; size += size / 2) {
    for (const sw::dtype type :
         {sw::dtype::uint8, sw::dtype::uint16, sw::dtype::uint32, sw::dtype::uint64}) {
      for (const index_t value_size : {0, 1, 2, 3, 4, 7, 8, 9, 100}) {
        for (const index_t gap : {0, 1, 8}) {
          const index_t key_size = size_of(type);
          const index_t plain = plain_bound(q(), size, key_size + value_size);
          const index_t factor = gap == 0 && value_size <= 8 ? 1 : 2;
          const sw::any_view keys = place(0, type, size, key_size + gap);
          sw::detail::sort_call call{"test", {.bits = {.begin = 1}}, keys, keys};
          if (value_size > 0)
            call.values = place(apart, {sw::dtype::opaque, value_size}, size, value_size + gap);
          SCOPED_TRACE(
              sw::detail::message(size, " x ", key_size, " + ", value_size, ", gap ", gap));
          ASSERT_LE(scratch_for(q(), call), factor * plain);
          call.options = {};
          ASSERT_LE(scratch_for(q(), call), factor * plain);
          if (value_size != 4 && value_size != 8) continue;
          const sw::dtype index = value_size == 4 ? sw::dtype::uint32 : sw::dtype::uint64;
          call = {"test", {}, keys, {}, place(apart, index, size, value_size + gap)};
          ASSERT_LE(scratch_for(q(), call), factor * (plain + size * key_size));
        }
      }
    }
  }
}

TEST_P(scratch, lanes_segments_and_complex_keys_stay_within_their_bounds) {
  alignas(16) static std::byte anchor[32];
  const index_t size = index_t{1} << 32;
  const auto plain = [&](index_t bytes_a_key) { return plain_bound(q(), size, bytes_a_key); };
  // Leaving out a bit asks for a stable sort, whose buckets are the smaller.
  const sw::sort_options options{.bits = {.begin = 1}};
  for (const sw::dtype type :
       {sw::dtype::uint8, sw::dtype::uint16, sw::dtype::uint32, sw::dtype::uint64}) {
    const index_t bound = plain(size_of(type)) + 2 * size;
    for (index_t length = 2; length < size; length *= 2) {
      const sw::any_view keys =
          sw::any_view{anchor + 16, type, {size / length, length}}.transposed();
      EXPECT_LE(scratch_for(q(), {"test", options, keys, keys}), bound) << length;
    }
    const sw::any_view keys{anchor + 16, type, {size}};
    sw::detail::sort_call call{"test", options, keys, keys};
    call.options.segments = sw::any_view{anchor, sw::dtype::int64, {size}, {0}};
    EXPECT_LE(scratch_for(q(), call), bound) << name_of(type);
  }
  for (const sw::dtype type : {sw::dtype::complex64, sw::dtype::complex128}) {
    const sw::any_view keys{anchor, type, {size}};
    EXPECT_LE(scratch_for(q(), {"test", {}, keys, keys}), plain(8 + 4) + (8 + 8) * size);
  }
}

TEST_P(scratch, small_values_that_hold_their_keys_or_lie_in_pieces_stay_within_the_bound) {
  alignas(16) static std::uint8_t anchor;
  const index_t size = index_t{1} << 30;
  const index_t bound = 2 * plain_bound(q(), size, 3);
  const sw::view table{&anchor, {size, 4}};
  const sw::any_view keys = table.column(0);
  for (const auto values :
       {table.slice(1, 0, 2), table.slice(1, 0, 4, 2), table.slice(1, 1, 4, 2)}) {
    EXPECT_LE(scratch_for(q(), {"test", {}, keys, keys, {}, values}), bound);
  }
}

/// Calls `select(q, keys, axis)` for long lanes of every width, and sees what it asks for. 8-bit
/// keys may take one part in `for_bytes`.
void expect_under_a_quarter(
    sw::device device, index_t for_bytes,
    const std::function<void(sw::queue&, const sw::any_view&, int)>& select) {
  const auto allocator = std::make_shared<recording_allocator>(device);
  allocator->allowed = 0;
  sw::queue q{device, allocator};
  sw::array<std::byte> room{q, 64 << 20};
  for (const sw::dtype type :
       {sw::dtype::uint8, sw::dtype::bfloat16, sw::dtype::float32, sw::dtype::int64}) {
    const index_t most_keys = room.size() / size_of(type);
    for (const index_t length : {index_t{131072}, index_t{1000003}, most_keys}) {
      for (const int axis : {0, 1}) {
        std::vector<index_t> shape(2, most_keys / length);
        shape[axis] = length;
        const sw::any_view keys = view_at(start_of(room), type, shape);
        allocator->requests = {0};
        try {
          select(q, keys, axis);
        } catch (const sw::out_of_memory&) {  // NOLINT(bugprone-empty-catch): it saves the work.
        }
        q.wait();
        EXPECT_LT(allocator->requests.back(), room.size() / (size_of(type) == 1 ? for_bytes : 4))
            << name_of(type) << ", length " << length << ", axis " << axis;
      }
    }
  }
}

TEST_P(scratch, quantiles_of_long_lanes_take_under_a_quarter_of_the_input) {
  sw::array<double> results{q(), 16 * 512};
  for (const index_t count : {1, 9, 16}) {
    std::vector<double> fractions;
    for (index_t i = 1; i <= count; ++i) fractions.push_back(static_cast<double>(i) / 17);
    expect_under_a_quarter(
        q().device(), 4, [&](sw::queue& own, const sw::any_view& keys, int axis) {
          const std::vector shape{count, keys.extent(1 - axis)};
          sw::quantile(own, keys, fractions, view_at(start_of(results), sw::dtype::float64, shape),
                       {.axis = axis});
        });
  }
}

TEST_P(scratch, a_sixty_fourth_of_long_lanes_takes_under_a_quarter_of_the_input) {
  sw::array<std::uint64_t, 2> outputs{q(), {2, 1 << 20}};
  // The CPU's threads sort the keys that were found in buffers of 16 bytes a key.
  const index_t for_bytes = q().device().kind() == sw::device_kind::cpu ? 2 : 4;
  for (const index_t share : {64, 256, 4096}) {
    SCOPED_TRACE(share);
    expect_under_a_quarter(
        q().device(), for_bytes, [&](sw::queue& own, const sw::any_view& keys, int axis) {
          std::vector shape{keys.extent(0), keys.extent(1)};
          shape[axis] /= share;
          sw::top_k(own, keys, view_at(start_of(outputs.view().row(0)), keys.dtype(), shape),
                    view_at(start_of(outputs.view().row(1)), sw::dtype::int32, shape),
                    {.axis = axis});
        });
  }
}

template <class Key, class Value>
void check_sorter(sw::device device, index_t max_size) {
  const auto allocator = std::make_shared<recording_allocator>(device);
  sw::queue q{device, allocator};
  sw::radix_sorter<Key, Value> sorter{q, max_size};
  std::mt19937_64 random(max_size);
  for (int repeat = 0; repeat < 40; ++repeat) {
    const index_t size = repeat % 2 == 0 ? max_size : static_cast<index_t>(random() % max_size);
    trial made;
    made.keys = made.memory.add(sw::dtype_of_v<Key>, {size}, random_spacing(random, sizeof(Key)));
    if (repeat % 5 != 0) {
      const placement values = made.memory.add({sw::dtype::opaque, sizeof(Value)}, {size},
                                               random_spacing(random, sizeof(Value)));
      made.values = values;
      if (repeat % 7 == 0 && sizeof(Value) >= sizeof(Key)) {
        made.keys = {made.keys.format, values.offset, values.extents, values.strides};
      }
    }
    fill_keys(made.memory.on_host(made.keys), static_cast<pattern>(repeat % pattern_count), random);
    if (repeat % 3 == 0) made.options = {.order = sw::order::descending, .bits = {1, 7}};
    const auto work = [&](address base) {
      const sort_views views = made.in(base);
      views.values ? sorter.sort(views.keys, *views.values, made.options)
                   : sorter.sort(views.keys, made.options);
    };
    const auto model = [&](address base) { sort_with_oracle(made.in(base), made.options); };
    ASSERT_TRUE(made.memory.same_after(q, work, model)) << repeat;
  }
  EXPECT_THAT(allocator->requests, ElementsAre(sorter.scratch_bytes()));
}

TEST_P(scratch, a_sorter_never_allocates_again) {
  for (const index_t max_size : {1, 100, 12000, 70000}) {
    check_sorter<std::uint8_t, std::array<char, 3>>(q().device(), max_size);
    check_sorter<std::uint32_t, std::array<char, 8>>(q().device(), max_size);
    check_sorter<std::uint64_t, std::array<char, 2>>(q().device(), max_size);
    check_sorter<std::uint16_t, std::array<char, 20>>(q().device(), max_size);
  }
}

TEST_P(scratch, a_sorter_refuses_what_it_was_not_made_for) {
  sw::radix_sorter<int> sorter{q(), 2};
  auto keys = upload<int>({3, 1, 2});
  EXPECT_THAT([&] { sorter.sort(keys); }, refuses("keys has 3 elements but max_size is 2"));
  EXPECT_THAT([&] { sorter.sort(keys.view().slice(0, 0, 2).reshaped({1, 2})); },
              refuses("must have rank 1"));
  EXPECT_THAT(([&] { sorter.sort(view_at(start_of(keys), sw::dtype::float32, {2})); }),
              refuses("made for int32"));
  EXPECT_THAT(([&] { sw::radix_sorter<int>{q(), -1}; }), refuses("max_size is -1"));
}

TEST_P(scratch, a_sorter_can_be_replaced) {
  sw::radix_sorter<int> sorter{q(), 2};
  sorter = sw::radix_sorter<int>{q(), 3};
  auto keys = upload<int>({3, 1, 2});
  sorter.sort(keys);
  EXPECT_THAT(download(keys), ElementsAre(1, 2, 3));
}

TEST_P(scratch, arrays_and_sorters_outlive_their_queue) {
  const auto host = descending_keys(100000);
  auto brief = std::make_unique<sw::queue>(q().device());
  sw::array<std::uint32_t> keys{*brief, host.size()};
  sw::copy(*brief, host, keys);
  {
    sw::radix_sorter<std::uint32_t> sorter{*brief, keys.size()};
    brief.reset();
    sorter.sort(keys);
  }
  EXPECT_EQ(download(keys), std::vector(host.rbegin(), host.rend()));
}

}  // namespace
