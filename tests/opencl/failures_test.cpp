// The driver lacks memory in each of its calls in turn. It runs on fake_loader.cpp.

#include "opencl/callers_opencl.hpp"
#include "opencl/driver_record.hpp"
#include "opencl/small_trials.hpp"
#include "support/sample_calls.hpp"
#include "support/trial_maker.hpp"

#include <array>
#include <climits>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>

namespace {

using sw::dtype;
using testing::IsSupersetOf;

driver_record& record() { return *LOADED(fake_driver_record)(); }

enum class outcome : std::uint8_t { done, refused, broken_off };

/// Runs `work` on a driver that lacks memory in its call number `turn`, and in later calls of that
/// function until it has failed `times`.
outcome with_failure(int turn, const std::function<void()>& work, int times = INT_MAX) {
  record().calls_left = turn;
  record().failed = {};
  record().failures_left = times;
  record().kernels_started = 0;
  outcome result = outcome::done;
  try {
    work();
  } catch (const sw::out_of_memory&) {
    result = outcome::refused;
  } catch (const sw::device_error&) {
    result = outcome::broken_off;
  }
  record().calls_left = -1;
  record().failures_left = 0;
  return result;
}

/// Each test has a context of its own, in which no program has been built.
class failures : public on_device {
 protected:
  using call = std::function<void(sw::queue&, address)>;
  using check = std::function<testing::AssertionResult(sw::queue&)>;

  void SetUp() override {
    on_device::SetUp();
    if (IsSkipped()) return;
    before_ = record();
    keeper_ =
        std::make_unique<sw::queue>(sw::opencl::wrap(callers_opencl{device_of(q())}.queue.get()));
  }

  void TearDown() override {
    if (IsSkipped()) return;
    keeper_.reset();
    EXPECT_EQ(record().references, before_.references);
    EXPECT_EQ(record().programs, before_.programs);
  }

  sw::queue new_queue() { return sw::opencl::wrap(sw::opencl::native(*keeper_)); }

  /// Makes the call on a new queue with each failure in turn. The first round builds the programs.
  /// In the second, each queue must then pass `works`.
  void fail_in_turn(const image& memory, const call& work, const check& works) {
    const int references = record().references;
    for (const bool is_built : {false, true}) {
      for (int turn = 0; !HasFailure(); ++turn) {
        const int programs = record().programs;
        {
          sw::queue own = new_queue();
          fail_once(turn, own, memory, work);
          if (is_built) {
            EXPECT_TRUE(works(own)) << record().failed;
          }
        }
        EXPECT_EQ(record().references, references) << record().failed;
        if (record().failed.empty()) break;
        // A program that was kept takes no more calls, so the later ones have new numbers.
        if (record().programs != programs) turn = -1;
      }
    }
  }

  void fail_in_turn(const trial& made) {
    fail_in_turn(
        made.memory, [&](sw::queue& own, address base) { made.run(own, base); },
        [&](sw::queue& own) { return made.matches_oracle(own); });
  }

  /// The call must do what it does on the CPU.
  void fail_in_turn(const image& memory, const call& work) {
    sw::queue cpu{sw::device{"cpu"}};
    fail_in_turn(memory, work, [&](sw::queue& own) {
      return memory.same_after(
          own, [&](address base) { work(own, base); }, [&](address base) { work(cpu, base); });
    });
  }

  trial dense(sort_kind kind, index_t size, recipe wanted = {}) {
    wanted.call = kind;
    wanted.type = wanted.type.value_or(dtype::uint16);
    wanted.layout = arrangement::dense;
    return maker_.make({size}, wanted);
  }

  trial_maker maker_{1};
  std::set<std::string_view> failed_;

 private:
  void fail_once(int turn, sw::queue& own, const image& memory, const call& work) {
    outcome result{};
    const auto attempt = [&](address base) {
      result = with_failure(turn, [&] {
        work(own, base);
        own.wait();
      });
    };
    const testing::AssertionResult unchanged = memory.same_after(own, attempt, [](address) {});
    const std::string failed{record().failed};
    SCOPED_TRACE(sw::detail::message(failed, ", which is call ", turn));
    EXPECT_EQ(result == outcome::done, failed.empty());
    if (result == outcome::refused) {
      EXPECT_TRUE(unchanged);
    } else if (result == outcome::broken_off) {
      EXPECT_TRUE(record().kernels_started > 0 || failed == "clFinish");
      EXPECT_THAT(failed, testing::Not(testing::ContainsRegex("Create|Build|Info")));
    }
    failed_.insert(record().failed);
  }

  driver_record before_;
  std::unique_ptr<sw::queue> keeper_;  ///< Of the context.
};
INSTANTIATE_TEST_SUITE_P(, failures, testing::Values("opencl:0"), device_label);

/// More than a group sorts on chip.
constexpr index_t many = 4200;

TEST_P(failures, in_a_long_sort) {
  fail_in_turn(dense(sort_kind::sort_by_key, many, {.value_size = 4}));
  EXPECT_THAT(failed_,
              IsSupersetOf({"clCreateBuffer", "clEnqueueWriteBuffer", "clCreateProgramWithSource",
                            "clBuildProgram", "clCreateKernel", "clSetKernelArg",
                            "clEnqueueNDRangeKernel", "clFlush", "clFinish"}));
}

TEST_P(failures, in_the_short_sorts) {
  for (const sort_kind kind : five_sorts) fail_in_turn(dense(kind, 50, {.value_size = 4}));
}

TEST_P(failures, in_calls_of_several_jobs) {
  fail_in_turn(dense(sort_kind::sort_by_key, 50, {.value_size = 12}));
  fail_in_turn(dense(sort_kind::top_k, 4 * many, {.k = 3}));

  using large = std::array<char, 300>;
  image memory;
  const placement records = memory.add({dtype::opaque, sizeof(large)}, {3});
  fail_in_turn(memory,
               [&](sw::queue& own, address base) { sw::fill(own, records.in(base), large{1}); });
}

TEST_P(failures, in_creating_an_object_are_harmless_in_every_algorithm) {
  const auto fail_after = [](int successes) {
    record().calls_left = successes;
    record().prefix = "clCreate";
    record().failed = {};
    record().failures_left = INT_MAX;
  };
  const auto has_failed = [] {
    record().calls_left = -1;
    record().prefix = {};
    return !std::exchange(record().failed, {}).empty();
  };
  const resource objects{.fail_after = fail_after,
                         .has_failed = has_failed,
                         .out = [] { return record().references; },
                         .open = [&] { return new_queue(); }};
  EXPECT_GT(sample_calls{q().device()}.expect_failures_to_be_harmless(objects), 50);
}

TEST_P(failures, in_a_sort_of_segments) {
  fail_in_turn(maker_.make_segments(
      {3, many, 17},
      {.call = sort_kind::sort, .type = dtype::uint8, .layout = arrangement::dense}));
}

TEST_P(failures, in_a_sorter) {
  image memory;
  const placement keys = memory.add(dtype::uint8, {many});
  fail_in_turn(memory, [&](sw::queue& own, address base) {
    sw::radix_sorter<std::uint8_t>{own, many}.sort(keys.in(base));
  });
}

TEST_P(failures, in_copy_fill_and_gather) {
  image memory;
  const placement numbers = memory.add(dtype::uint16, {300}, {.gap = 2});
  const placement indices = memory.add(dtype::uint8, {300});
  const std::vector<std::uint16_t> host(300, 7);
  const call calls[] = {
      [&](sw::queue& own, address base) { sw::copy(own, host, numbers.in(base)); },
      [&](sw::queue& own, address base) {
        sw::copy(own, numbers.in(base).reversed(0), numbers.in(base));
      },
      [&](sw::queue& own, address base) { sw::fill(own, numbers.in(base), 5); },
      [&](sw::queue& own, address base) {
        sw::take_along_axis(own, numbers.in(base), indices.in(base), numbers.in(base));
      }};
  for (const call& each : calls) fail_in_turn(memory, each);
}

TEST_P(failures, in_reduce_and_scan) {
  const arithmetic_trial made{sw::op::sum, dtype::uint32, 17000, 1};
  fail_in_turn(made.memory, [&](sw::queue& own, address base) { made.reduce(own, base); });
  fail_in_turn(made.memory, [&](sw::queue& own, address base) { made.scan(own, base); });
}

TEST_P(failures, in_a_users_kernel) {
  image memory;
  const placement number = memory.add(dtype::int32, {});
  const auto work = [&](sw::queue& own, address base) {
    const sw::opencl::program program{
        own, "kernel void set(SW_VIEW(int, 0, to)) { SW_AT0(int, to) = 7; }"};
    sw::opencl::launch(own, program.kernel("set"), {{1}}, number.in(base));
  };
  fail_in_turn(memory, work, [&](sw::queue& own) {
    return memory.same_after(
        own, [&](address base) { work(own, base); },
        [&](address base) { sw::byte_ptr{(base + number.offset).pointer()}.store(7); });
  });
}

TEST_P(failures, a_build_that_fails_for_no_stated_reason_is_repeated) {
  sw::queue own = new_queue();
  const trial sort = dense(sort_kind::sort, 50, {});
  record().builds_to_lose = INT_MAX;
  EXPECT_THAT([&] { return sort.matches_oracle(own); }, refuses<sw::device_error>("cannot build"));
  record().builds_to_lose = 3;
  EXPECT_TRUE(sort.matches_oracle(own));
  EXPECT_EQ(std::exchange(record().builds_to_lose, 0), 0);
}

TEST_P(failures, a_build_with_an_error_is_not_repeated) {
  record().builds_begun = 0;
  EXPECT_THAT([&] { sw::opencl::program(new_queue(), "kernel void f() { unknown; }"); },
              refuses("unknown"));
  EXPECT_EQ(record().builds_begun, 1);
}

TEST_P(failures, in_making_a_queue) {
  const auto make = [&] {
    const callers_opencl other{device_of(q())};
    sw::opencl::wrap(other.queue.get());
    const sw::queue own{q().device()};
  };
  const int references = record().references;
  int turn = 0;
  for (; with_failure(turn, make) != outcome::done; ++turn) {
    EXPECT_EQ(record().references, references) << record().failed;
  }
  EXPECT_GT(turn, 10);
}

TEST_P(failures, an_array_may_have_the_memory_of_the_pool) {
  sw::queue own = new_queue();
  ASSERT_TRUE(dense(sort_kind::sort, many, {.type = dtype::uint8}).matches_oracle(own));
  const int with_pool = record().references;
  EXPECT_EQ(with_failure(0, [&] { sw::array<int>{own, 5}; }, 1), outcome::done);
  EXPECT_EQ(record().references, with_pool - 1);
  EXPECT_EQ(with_failure(0, [&] { sw::array<int>{own, 5}; }), outcome::refused);
}

TEST_P(failures, a_fault_is_still_reported_after_a_wait_that_failed) {
  sw::queue own = new_queue();
  sw::array<int, 2> table{own, {2, 1}};
  const auto numbers = table.view();
  sw::fill(own, numbers, 5);
  for (const int turn : {0, 1, 2}) {
    sw::take_along_axis(own, numbers.row(0), numbers.row(0), numbers.row(1));
    EXPECT_EQ(with_failure(turn, [&] { own.wait(); }), outcome::broken_off);
    EXPECT_THROW(own.wait(), sw::index_error) << record().failed;
    EXPECT_NO_THROW(own.wait());
  }
}

}  // namespace
