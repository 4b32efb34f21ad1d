// Devices that lack what PoCL has. Each suite runs with stand_in_loader.cpp pretending its name.

#include "opencl/callers_opencl.hpp"
#include "support/numbers.hpp"
#include "support/trial_maker.hpp"

#include <string>

namespace {

using sw::dtype;
using sw::op;

/// Views for a scan and a reduction along the first axis.
struct arithmetic_trial {
  arithmetic_trial(op chosen, dtype type, index_t length, index_t lanes)
      : operation(chosen),
        from(memory.add(type, {length, lanes})),
        running(memory.add(type, {length, lanes})),
        totals(memory.add(type, {1, lanes})) {
    std::mt19937_64 random(length);
    fill_numbers(memory.on_host(from), operation, random);
  }

  void scan(sw::queue& q, address base) const {
    sw::scan(q, from.in(base), running.in(base), operation, {0});
  }
  void reduce(sw::queue& q, address base) const {
    sw::reduce(q, from.in(base), totals.in(base), operation, {0});
  }

  testing::AssertionResult matches_oracle(sw::queue& q) const {
    const auto work = [&](address base) {
      scan(q, base);
      reduce(q, base);
      normalise(q, running.in(base));
      normalise(q, totals.in(base));
    };
    return memory.same_after(q, work, [&](address base) {
      scan_with_oracle(from.in(base), running.in(base), operation, {0});
      reduce_with_oracle(from.in(base), totals.in(base), operation, 0);
    });
  }

  op operation;
  image memory;
  placement from;
  placement running;
  placement totals;
};

testing::AssertionResult transposes(sw::queue& q, dtype type) {
  image memory;
  const placement from = memory.add(type, {70, 130});
  const placement to = memory.add(type, {70, 130}, {.column_major = true});
  return memory.same_after(
      q, [&](address base) { sw::copy(q, from.in(base), to.in(base)); },
      [&](address base) { copy_by_element(from.in(base), to.in(base)); });
}

/// A program with one kernel, which sets an element of `type`, and the result of building it.
std::pair<owned<cl_program>, cl_int> build_setter(const sw::queue& q, const std::string& type) {
  const std::string source = "kernel void set(global " + type + "* to) { *to = 1; }";
  const char* text = source.c_str();
  auto program =
      create("making a program", cl().clCreateProgramWithSource, context_of(q), 1, &text, nullptr);
  const cl_int status = cl().clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr);
  return {std::move(program), status};
}

// Without this, a stand-in that cannot be loaded would only make every test skip.
TEST(stand_in, is_loaded) { EXPECT_TRUE(sw::detail::opencl::has_loader()); }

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

TEST_P(no_doubles, narrower_numbers_need_none) {
  EXPECT_TRUE(arithmetic_trial(op::sum, dtype::float16, 300, 2).matches_oracle(q()));
  EXPECT_TRUE(arithmetic_trial(op::product, dtype::complex64, 300, 2).matches_oracle(q()));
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

TEST_P(small_kernels, sort_lanes_of_any_length) {
  trial_maker maker(2);
  for (const index_t length : {2, 15, 17, 100, 257, 1000, 5000, 70000}) {
    for (const sort_kind call : {sort_kind::sort, sort_kind::sort_by_key, sort_kind::top_k}) {
      const recipe wanted{.call = call, .type = dtype::float32, .axis = 1, .value_size = 4, .k = 2};
      EXPECT_TRUE(maker.make({3, length}, wanted).matches_oracle(q()));
    }
  }
}

TEST_P(small_kernels, sort_segments) {
  trial_maker maker(3);
  const recipe wanted{.call = sort_kind::sort_by_key, .type = dtype::float32, .value_size = 12};
  EXPECT_TRUE(maker.make_segments({3, 0, 17, 300, 1, 40000, 2000}, wanted).matches_oracle(q()));
}

TEST_P(small_kernels, copy_reduce_and_scan) {
  EXPECT_TRUE(transposes(q(), dtype::int32));
  for (const auto& [length, lanes] : {std::pair{100000, 1}, {17, 1}, {3000, 7}, {5, 3000}}) {
    EXPECT_TRUE(arithmetic_trial(op::sum, dtype::int32, length, lanes).matches_oracle(q()));
  }
}

}  // namespace
