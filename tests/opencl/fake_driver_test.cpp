// Devices that lack what PoCL has. Each suite runs with fake_loader.cpp pretending to be one.

#include "core/layout/scratch_layout.hpp"
#include "core/runtime/backend.hpp"
#include "opencl/callers_opencl.hpp"
#include "opencl/small_trials.hpp"
#include "support/trial_maker.hpp"

#include <cmath>
#include <cstdint>
#include <string>

namespace {

using sw::dtype;
using sw::op;

/// A program with one kernel, which sets an element of `type`, and the result of building it.
std::pair<owned<cl_program>, cl_int> build_setter(const sw::queue& q, const std::string& type) {
  const std::string source = "kernel void set(global " + type + "* to) { *to = 1; }";
  const char* text = source.c_str();
  auto program =
      create("making a program", cl().clCreateProgramWithSource, context_of(q), 1, &text, nullptr);
  const cl_int status = cl().clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr);
  return {std::move(program), status};
}

// Without this, a fake driver that cannot be loaded would only make every test skip.
TEST(fake_driver, is_loaded) { EXPECT_TRUE(sw::detail::opencl::has_loader()); }

SUITE_ON_OPENCL(no_doubles);

TEST_P(no_doubles, is_what_the_device_seems_to_have) {
  EXPECT_THAT(ask<std::string>(cl().clGetDeviceInfo, device_of(q()), CL_DEVICE_EXTENSIONS),
              testing::Not(testing::HasSubstr("cl_khr_fp64")));
  EXPECT_EQ(build_setter(q(), "float").second, CL_SUCCESS);
  EXPECT_EQ(build_setter(q(), "double").second, CL_BUILD_PROGRAM_FAILURE);
}

TEST_P(no_doubles, they_are_still_sorted_and_selected) {
  trial_maker maker(1);
  for (const dtype type : {dtype::float64, dtype::complex128}) {
    for (const index_t size : {100, 40000}) {
      for (const sort_kind call : {sort_kind::sort, sort_kind::argsort, sort_kind::top_k}) {
        const recipe wanted{.call = call, .type = type, .keys = pattern::specials, .k = 10};
        EXPECT_TRUE(maker.make({size}, wanted).matches_oracle(q()));
      }
    }
  }
}

TEST_P(no_doubles, they_are_still_copied_and_filled) {
  EXPECT_TRUE(transposes(q(), dtype::float64));
  EXPECT_TRUE(transposes(q(), dtype::complex128));
  sw::array<double> numbers{q(), 3};
  sw::fill(q(), numbers, 0.1);
  EXPECT_THAT(download(numbers), testing::Each(0.1));
}

TEST_P(no_doubles, they_still_have_a_min_and_a_max) {
  for (const op operation : {op::min, op::max}) {
    EXPECT_TRUE(arithmetic_trial(operation, dtype::float64, 40000, 1).matches_oracle(q()));
    EXPECT_TRUE(arithmetic_trial(operation, dtype::float64, 5, 300).matches_oracle(q()));
  }
}

TEST_P(no_doubles, floats_still_widen_to_them_for_a_max) {
  sw::array<double> greatest{q(), 1};
  for (const float number : {-0.1F, 0x1.8p-140F, INFINITY}) {
    sw::reduce(q(), upload<float>({-7, number}), greatest, op::max);
    EXPECT_THAT(download(greatest), testing::ElementsAre(double{number}));
  }
}

TEST_P(no_doubles, integers_still_round_to_the_nearest_of_them_for_a_search) {
  constexpr std::int64_t large = std::int64_t{1} << 53;
  const auto table = upload<double>({-0x1p63, -1, 0, 0x1p53, 0x1p53 + 2, 0x1p53 + 4, 0x1p63});
  const auto values = upload<std::int64_t>({INT64_MIN, -1, 0, large + 1, large + 3, INT64_MAX});
  sw::array<int> found{q(), 6};
  sw::searchsorted(q(), table, values, found);
  EXPECT_THAT(download(found), testing::ElementsAre(0, 1, 2, 3, 5, 6));
  sw::searchsorted(q(), table, values, found, {.side = sw::side::right});
  EXPECT_THAT(download(found), testing::ElementsAre(1, 2, 3, 4, 6, 7));
}

TEST_P(no_doubles, their_sums_and_products_are_refused_and_nothing_is_written) {
  for (const dtype type : {dtype::float64, dtype::complex128}) {
    for (const op operation : {op::sum, op::product}) {
      for (const index_t length : {1, 40000}) {
        const arithmetic_trial made{operation, type, length, 2};
        const auto work = [&](address base) {
          EXPECT_THAT([&] { made.scan(q(), base); }, refuses<sw::limit_error>("cl_khr_fp64"));
          EXPECT_THAT([&] { made.reduce(q(), base); }, refuses<sw::limit_error>("cl_khr_fp64"));
        };
        EXPECT_TRUE(made.memory.same_after(q(), work, [](address /*base*/) {}));
      }
    }
  }
}

TEST_P(no_doubles, quantiles_of_any_type_are_refused_and_nothing_is_written) {
  const auto keys = upload<float>({3, 1, 2});
  auto middle = upload<float>({7});
  EXPECT_THAT([&] { sw::median(q(), keys, middle); }, refuses<sw::limit_error>("cl_khr_fp64"));
  EXPECT_THAT(download(middle), testing::ElementsAre(7));
}

TEST_P(no_doubles, narrower_numbers_need_none) {
  EXPECT_TRUE(arithmetic_trial(op::sum, dtype::float16, 300, 2).matches_oracle(q()));
  EXPECT_TRUE(arithmetic_trial(op::product, dtype::complex64, 300, 2).matches_oracle(q()));
}

SUITE_ON_OPENCL(narrow_addresses);

TEST_P(narrow_addresses, more_work_items_than_they_count_are_refused) {
  const auto one = upload<std::uint32_t>({1});
  auto sum = upload<std::uint32_t>({7});
  const auto sum_of = [&](index_t ones) {
    sw::reduce(q(), one.view().broadcast({ones}), sum, op::sum);
  };
  EXPECT_THAT([&] { sum_of(index_t{1} << 38); },
              refuses<sw::limit_error>("16777216 work-groups of 256"));
  EXPECT_THAT(download(sum), testing::ElementsAre(7));
  sum_of(1000);
  EXPECT_THAT(download(sum), testing::ElementsAre(1000));
}

// With it, one lane of keys alone takes the sample sort.
SUITE_ON_OPENCL(fast_memory);

TEST_P(fast_memory, is_what_the_device_seems_to_have) {
  EXPECT_EQ(
      ask<cl_device_local_mem_type>(cl().clGetDeviceInfo, device_of(q()), CL_DEVICE_LOCAL_MEM_TYPE),
      CL_LOCAL);
}

TEST_P(fast_memory, keys_alone_are_sorted_in_any_layout_and_order) {
  trial_maker maker(1);
  for (const dtype type : {dtype::int32, dtype::float32, dtype::uint64, dtype::float64}) {
    for (const index_t size : {4097, 30000, 1048576, 1048577}) {
      for (const sort_kind call : {sort_kind::sort, sort_kind::sort_copy}) {
        for (const arrangement layout : {arrangement::dense, arrangement::spaced}) {
          trial made = maker.make({size}, {.call = call, .type = type, .layout = layout});
          made.options.bits = {};
          EXPECT_TRUE(made.matches_oracle(q()));
        }
      }
    }
  }
}

TEST_P(fast_memory, the_scratch_of_keys_alone_never_shrinks_as_they_grow) {
  for (const index_t key_size : {4, 8}) {
    index_t least = 0;
    for (int bits = 10; bits < 35; ++bits) {
      const index_t power = index_t{1} << bits;
      for (const index_t length : {power - 1, power, power + 1, power + power / 2}) {
        sw::detail::sort_job job;
        job.shape = {.length = length};
        job.key_size = key_size;
        job.kept = length;
        job.keys_in = job.keys_out = {sw::detail::unplaced_scratch(), key_size};
        const index_t bytes = sw::detail::backend_of(q())->scratch_bytes(&job);
        EXPECT_GE(bytes, least) << length << " keys of " << key_size << " bytes";
        least = bytes;
      }
    }
  }
}

// The work on the next two devices is that of kernels_test.cpp.
SUITE_ON_OPENCL(plain_memory);

TEST_P(plain_memory, is_what_the_device_seems_to_have) {
  EXPECT_EQ(
      ask<cl_device_local_mem_type>(cl().clGetDeviceInfo, device_of(q()), CL_DEVICE_LOCAL_MEM_TYPE),
      CL_GLOBAL);
}

SUITE_ON_OPENCL(small_kernels);

TEST_P(small_kernels, take_smaller_groups_than_the_device) {
  const auto kernel =
      create("making a kernel", cl().clCreateKernel, build_setter(q(), "float").first.get(), "set");
  EXPECT_EQ(ask<std::size_t>(cl().clGetKernelWorkGroupInfo, kernel.get(), device_of(q()),
                             CL_KERNEL_WORK_GROUP_SIZE),
            16);
  EXPECT_GT(q().device().limits().max_group_size, 16);
}

}  // namespace
