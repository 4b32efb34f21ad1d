// The CPU back end among other threads, processes and limits.

#include "cpu/tuning.hpp"
#include "support/sample_calls.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <complex>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <latch>
#include <limits>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <thread>
#include <vector>

namespace {

/// Sanitizers make frames larger, and reserve and keep memory of their own.
bool is_sanitized() { return std::getenv("STRIDEWISE_SANITIZED") != nullptr; }

class cpu_guest : public testing::Test {
 protected:
  void SetUp() override { sw::cpu::set_max_threads(4); }
  void TearDown() override { sw::cpu::set_max_threads(usual_); }

  sw::queue q{sw::device{"cpu"}};

 private:
  int usual_ = sw::cpu::max_threads();
};

template <class T>
std::vector<T> random_keys(index_t size) {
  std::vector<T> keys(size);
  std::ranges::generate(keys, [random = std::mt19937_64{1}]() mutable { return T(random()); });
  return keys;
}

bool sorts_and_scans(sw::queue& q) {
  std::vector keys = random_keys<std::uint64_t>(1 << 20);
  std::vector<std::uint64_t> sums(keys.size());
  sw::sort(q, keys);
  sw::scan(q, keys, sums, sw::op::sum);
  std::adjacent_difference(sums.begin(), sums.end(), sums.begin());
  return std::ranges::is_sorted(keys) && sums == keys;
}

/// Whether `work` returns true in a forked child, within a minute.
bool holds_in_a_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// In bytes: the process's address space, or with `resident` its memory.
index_t process_size(bool resident) {
  index_t pages[2]{};
  std::ifstream{"/proc/self/statm"} >> pages[0] >> pages[1];
  return pages[resident ? 1 : 0] * sysconf(_SC_PAGESIZE);
}

/// Keeps every helper of the pool in a task, for as long as it lasts.
class busy_helpers {
 public:
  busy_helpers()
      : caller_([this] {
          sw::queue own{sw::device{"cpu"}};
          sw::for_each_index(own, {threads_}, [this](index_t) {
            all_busy_.count_down();
            released_.wait();
          });
        }) {
    all_busy_.wait();
  }
  busy_helpers(const busy_helpers&) = delete;
  busy_helpers& operator=(const busy_helpers&) = delete;
  ~busy_helpers() { released_.count_down(); }

 private:
  int threads_ = sw::cpu::max_threads();
  std::latch all_busy_{threads_};
  std::latch released_{1};
  std::jthread caller_;
};

TEST_F(cpu_guest, a_call_waits_for_no_helper_to_arrive) {
  // A child has a new pool, with no more helpers than these.
  EXPECT_TRUE(holds_in_a_child([&] {
    const busy_helpers busy;
    return sorts_and_scans(q);
  }));
}

TEST_F(cpu_guest, a_child_forked_during_a_call_gets_helpers_of_its_own) {
  const busy_helpers busy;
  EXPECT_TRUE(holds_in_a_child([&] {
    {
      const busy_helpers in_child;
    }
    return sorts_and_scans(q);
  }));
}

TEST_F(cpu_guest, a_call_does_without_the_threads_that_cannot_start) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer needs the address space";
  EXPECT_TRUE(holds_in_a_child([&] {
    pthread_attr_t large;
    pthread_attr_init(&large);
    pthread_attr_setstacksize(&large, 256 << 20);
    pthread_setattr_default_np(&large);
    sw::cpu::set_max_threads(16);
    const auto most = static_cast<rlim_t>(process_size(false) + (400 << 20));
    const rlimit room_for_one_stack{most, most};
    return setrlimit(RLIMIT_AS, &room_for_one_stack) == 0 && sorts_and_scans(q);
  }));
}

TEST_F(cpu_guest, helpers_round_as_their_caller_does) {
  ASSERT_TRUE(sorts_and_scans(q));
  std::latch all_here{sw::cpu::max_threads()};
  std::atomic<int> upward = 0;
  std::fesetround(FE_UPWARD);
  sw::for_each_index(q, {sw::cpu::max_threads()}, [&](index_t) {
    all_here.arrive_and_wait();
    upward += std::fegetround() == FE_UPWARD ? 1 : 0;
  });
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(upward, sw::cpu::max_threads());
}

TEST_F(cpu_guest, a_pinned_caller_does_not_pin_the_helpers) {
  const auto own_cores = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof(cores), &cores);
    return CPU_COUNT(&cores);
  };
  const int all = own_cores();
  if (all == 1) GTEST_SKIP() << "there is one core";
  EXPECT_TRUE(holds_in_a_child([&] {
    std::latch all_here{sw::cpu::max_threads()};
    std::atomic<int> unpinned = 0;
    std::jthread{[&] {
      cpu_set_t one{};
      CPU_SET(sched_getcpu(), &one);
      sched_setaffinity(0, sizeof(one), &one);
      sw::for_each_index(q, {sw::cpu::max_threads()}, [&](index_t) {
        all_here.arrive_and_wait();
        unpinned += own_cores() == all ? 1 : 0;
      });
    }}.join();
    return unpinned == sw::cpu::max_threads() - 1;
  }));
}

TEST_F(cpu_guest, the_number_of_threads_is_at_least_1) {
  EXPECT_THAT([] { sw::cpu::set_max_threads(0); }, refuses("count is 0 but must be at least 1"));
  EXPECT_EQ(sw::cpu::max_threads(), 4);
}

TEST_F(cpu_guest, a_scan_in_place_is_right_when_threads_outnumber_the_cores) {
  sw::cpu::set_max_threads(32);
  const std::vector numbers = random_keys<std::uint32_t>(1 << 22);
  std::vector expected = numbers;
  std::inclusive_scan(expected.begin(), expected.end(), expected.begin());
  for (int repeat = 0; repeat < 50; ++repeat) {
    std::vector sums = numbers;
    sw::scan(q, sums, sums, sw::op::sum);
    ASSERT_TRUE(sums == expected);
  }
}

void on_a_small_stack(std::function<void()> work) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 64 << 10);
  // No frame is large enough to step over this.
  pthread_attr_setguardsize(&small, 1 << 20);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &small, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&small);
}

template <class T>
void compute_each_way(sw::queue& q) {
  std::vector<T> table(3000 * 40, T(1));
  std::vector<T> turned(table.size());
  const sw::view rows{table.data(), {3000, 40}};
  sw::copy(q, rows.transposed(), sw::view{turned.data(), {40, 3000}});
  for (const sw::op operation : {sw::op::product, sw::op::sum}) {
    sw::reduce(q, table, sw::view{turned}.at(0, 0), operation);
    sw::reduce(q, rows, sw::view{turned.data(), 40}, operation, {0});
    sw::scan(q, sw::view{table}.reversed(0), turned, operation);
    sw::scan(q, rows, rows, operation, {0});
  }
  EXPECT_EQ(table.back(), T(3000));
}

TEST_F(cpu_guest, a_stack_of_64_kib_is_enough) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer's frames are larger";
  const sample_calls calls{q.device()};
  // Keys of every magnitude make buckets that are distributed again.
  std::vector keys = random_keys<std::uint64_t>(1 << 22);
  for (std::uint64_t& key : keys) key = key % 3 == 0 ? 7 : key >> key % 64;
  const std::vector<index_t> offsets{0, 5, 3 << 20, 1 << 22};
  std::vector<std::uint64_t> sorted(keys.size());
  std::vector<index_t> indices(keys.size());
  for (const int threads : {1, 4}) {
    sw::cpu::set_max_threads(threads);
    on_a_small_stack([&] {
      for (const sample_calls::call& each : calls.all()) EXPECT_TRUE(calls.is_right(q, each));
      sw::argsort(q, keys, indices, {.segments = sw::view{offsets}});
      sw::sort_copy(q, keys, sorted, {.segments = sw::view{offsets}});
      sw::top_k(q, keys, sw::view{sorted.data(), 1}, sw::view{indices.data(), 1});
      EXPECT_EQ(sorted.front(), std::ranges::max(keys));
      EXPECT_THROW(sw::take_along_axis(q, offsets, indices, indices), sw::index_error);
      compute_each_way<int>(q);
      compute_each_way<float>(q);
      compute_each_way<std::complex<double>>(q);
    });
  }
}

TEST_F(cpu_guest, a_thread_with_a_small_stack_may_sort_as_it_ends) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer's frames are larger";
  std::vector keys{2, 1};
  on_a_small_stack([&] {
    thread_local const std::shared_ptr<void> last{nullptr, [&](void*) { sw::sort(q, keys); }};
    sw::sort(q, keys, {.order = sw::order::descending});
  });
  EXPECT_THAT(keys, testing::ElementsAre(1, 2));
}

/// An array between guards, which another thread keeps overwriting.
template <class T>
class contested {
 public:
  explicit contested(std::vector<T> start) : start_(std::move(start)) {
    memory_.assign(start_.size() + 2 * guard, T(1));
    writer_ = std::jthread{[this](const std::stop_token& stop) {
      std::mt19937_64 random{2};
      while (!stop.stop_requested()) {
        // The least and greatest keys break the most bounds. Pauses let a call get past its checks.
        const T numbers[] = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max(),
                             T(random())};
        const T number = numbers[random() % 3];
        const std::size_t step = 1 + random() % 3;
        volatile T* const place = memory_.data() + guard;
        for (std::size_t i = 0; i < start_.size(); ++i) place[i] = start_[i];
        for (std::size_t i = 0; i < start_.size(); i += step) place[i] = number;
        if (random() % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds{200});
      }
    }};
  }
  contested(const contested&) = delete;
  contested& operator=(const contested&) = delete;

  ~contested() {
    writer_ = {};
    EXPECT_EQ(std::count(memory_.begin(), memory_.begin() + guard, T(1)), guard);
    EXPECT_EQ(std::count(memory_.end() - guard, memory_.end(), T(1)), guard);
  }

  /// With its first contents again.
  sw::view<T> refilled() {
    std::ranges::copy(start_, memory_.begin() + guard);
    return {memory_.data() + guard, std::ssize(start_)};
  }

 private:
  static constexpr index_t guard = 4096;

  std::vector<T> start_;
  std::vector<T> memory_;
  std::jthread writer_;
};

/// The keys start in so many runs that rise and fall, or with 0, in no order.
template <class Key>
void race_for_keys(sw::queue& q, index_t runs = 0) {
  for (const index_t size : {40, 20000, 1000000}) {
    std::vector<Key> start = random_keys<Key>(size);
    for (index_t run = 0; run < runs; ++run) {
      const std::span part{start.data() + run * size / runs,
                           start.data() + (run + 1) * size / runs};
      std::ranges::sort(part);
      if (run % 2 == 1) std::ranges::reverse(part);
    }
    contested keys{std::move(start)};
    for (int repeat = 0; repeat < (size > 20000 ? 8 : 30); ++repeat) sw::sort(q, keys.refilled());
    contested indices{std::vector<index_t>(size)};
    std::vector<Key> best(size / 5);
    std::array<double, 4> quantiles{};
    for (int repeat = 0; repeat < (size > 20000 ? 2 : 100); ++repeat) {
      sw::argsort(q, keys.refilled(), indices.refilled());
      sw::sort_by_key(q, keys.refilled(), indices.refilled());
    }
    for (int repeat = 0; repeat < (size > 20000 ? 2 : 20); ++repeat) {
      for (const index_t k : {index_t{1}, index_t{7}, size / 200 + 1, size / 5}) {
        sw::top_k(q, keys.refilled(), sw::view{best}.slice(0, 0, k),
                  indices.refilled().slice(0, 0, k));
      }
      sw::kth_value(q, keys.refilled(), size / 2, sw::view{best}.at(0, 0),
                    indices.refilled().at(0, 0));
      sw::quantile(q, keys.refilled(), {0.0, 0.3, 0.5, 1.0}, quantiles);
    }
  }
}

TEST_F(cpu_guest, a_racing_writer_of_keys_causes_no_stray_access) {
  for (const int threads : {1, 4}) {
    sw::cpu::set_max_threads(threads);
    race_for_keys<std::int64_t>(q);
    race_for_keys<std::uint32_t>(q);
    race_for_keys<std::int16_t>(q);
    race_for_keys<std::uint32_t>(q, 3);
  }
}

TEST_F(cpu_guest, a_racing_writer_of_indices_causes_no_stray_access) {
  constexpr index_t size = 300000;
  std::vector<index_t> ascending(size);
  std::iota(ascending.begin(), ascending.end(), 0);
  const auto numbers = sw::view{ascending};
  std::vector<index_t> guarded(3 * size, -1);
  std::vector<index_t> count(1);
  const auto to = sw::view{guarded}.slice(0, size, 2 * size);
  const auto shorter = to.slice(0, 1, size);
  using contested_call = std::function<void(sw::view<index_t>)>;
  const std::vector<contested_call> calls{
      [&](auto indices) { sw::scatter(q, numbers, indices, to); },
      [&](auto indices) { sw::scatter(q, indices, indices, to, sw::op::max); },
      [&](auto indices) { sw::bincount(q, indices, to); },
      [&](auto table) { sw::searchsorted(q, table, numbers, to); },
      [&](auto keys) { sw::flatnonzero(q, keys, to, count); },
      [&](auto offsets) { sw::reduce(q, numbers, shorter, sw::op::sum, {.segments = offsets}); },
      [&](auto offsets) { sw::scan(q, numbers, to, sw::op::sum, {.segments = offsets}); }};
  sw::cpu::set_max_threads(4);
  contested input{ascending};
  for (int repeat = 0; repeat < 20; ++repeat) {
    for (const contested_call& call : calls) {
      try {
        call(input.refilled());
      } catch (const sw::index_error&) {
        continue;  // The writer came before the check.
      }
    }
  }
  EXPECT_EQ(std::count(guarded.begin(), guarded.begin() + size, -1), size);
  EXPECT_EQ(std::count(guarded.end() - size, guarded.end(), -1), size);
}

TEST_F(cpu_guest, a_racing_writer_of_offsets_causes_no_stray_access) {
  constexpr index_t size = 400000;
  const std::vector keys = random_keys<std::uint32_t>(size);
  std::vector<index_t> even(9);
  for (index_t i = 0; i < 9; ++i) even[i] = i * (size / 8);
  std::vector<index_t> offsets = even;
  std::vector<std::uint32_t> guarded(3 * size, 1);
  const auto sorted = sw::view{guarded}.slice(0, size, 2 * size);
  for (int repeat = 0; repeat < 60; ++repeat) {
    offsets = even;
    const std::jthread writer{[&] {
      std::mt19937_64 random(repeat);
      std::this_thread::sleep_for(std::chrono::microseconds{random() % 1000});
      for (volatile index_t& offset : offsets) {
        offset = static_cast<index_t>(random() % (3 * size)) - size;
      }
    }};
    try {
      sw::sort_copy(q, keys, sorted, {.segments = sw::view{offsets}});
    } catch (const sw::index_error&) {
      continue;  // The writer came before the check.
    }
  }
  EXPECT_EQ(std::count(guarded.begin(), guarded.begin() + size, 1), size);
  EXPECT_EQ(std::count(guarded.end() - size, guarded.end(), 1), size);
}

TEST_F(cpu_guest, all_queues_together_keep_a_bounded_amount) {
  if (is_sanitized()) GTEST_SKIP() << "a sanitizer keeps memory of its own";
  const std::vector keys = random_keys<std::uint64_t>(1 << 22);
  std::vector<index_t> indices(keys.size());
  const index_t before = process_size(true);
  std::vector<sw::queue> queues;
  for (int i = 0; i < 8; ++i) sw::argsort(queues.emplace_back(q.device()), keys, indices);
  const index_t kept = process_size(true) - before;
  EXPECT_GT(kept, 64 << 20);
  EXPECT_LT(kept, sw::detail::cpu::tuning::most_kept_bytes);
  queues.clear();
  EXPECT_LT(process_size(true) - before, 16 << 20);
}

}  // namespace
