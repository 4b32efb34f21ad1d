// The library on a context and a queue that the caller made.

#include "opencl/callers_opencl.hpp"

#include <chrono>
#include <functional>
#include <future>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

namespace {

using namespace std::chrono_literals;
using sw::opencl::view_of;
using testing::ElementsAre;
using testing::Gt;

SUITE_ON_OPENCL(opencl_wrap);

/// Enough for a sort to need scratch.
constexpr int many = 100000;

std::vector<int> ascending(int size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<int> descending(int size) {
  const std::vector<int> numbers = ascending(size);
  return {numbers.rbegin(), numbers.rend()};
}

TEST_P(opencl_wrap, native_gives_the_queue_back) {
  const callers_opencl own{device_of(q())};
  const sw::queue wrapped = sw::opencl::wrap(own.queue.get());
  EXPECT_EQ(sw::opencl::native(wrapped), own.queue.get());
  EXPECT_EQ(wrapped.device(), q().device());
  EXPECT_THAT([] { sw::opencl::native(sw::queue{sw::device{"cpu"}}); },
              refuses("opencl::native: the queue is on cpu, not on an OpenCL device"));
}

TEST_P(opencl_wrap, calls_run_between_the_callers_commands_and_wait_for_nothing) {
  const callers_opencl own{device_of(q())};
  const std::vector<int> input = descending(many);
  std::vector<int> output(many);
  const auto buffer = own.buffer_of(output);
  const std::size_t bytes = many * sizeof(int);
  cl_event gate = LOADED(clCreateUserEvent)(own.context.get(), nullptr);
  ASSERT_EQ(cl().clEnqueueWriteBuffer(own.queue.get(), buffer.get(), CL_FALSE, 0, bytes,
                                      input.data(), 1, &gate, nullptr),
            CL_SUCCESS);

  // On a thread, so that a call or a destructor that does wait fails the test and does not hang it.
  auto queued = std::async(std::launch::async, [&] {
    sw::queue wrapped = sw::opencl::wrap(own.queue.get());
    sw::sort(wrapped, view_of<int>(buffer.get(), 0, {many}));
    return cl().clEnqueueReadBuffer(own.queue.get(), buffer.get(), CL_FALSE, 0, bytes,
                                    output.data(), 0, nullptr, nullptr);
  });
  EXPECT_EQ(queued.wait_for(2min), std::future_status::ready);
  LOADED(clSetUserEventStatus)(gate, CL_COMPLETE);
  EXPECT_EQ(queued.get(), CL_SUCCESS);
  EXPECT_EQ(cl().clFinish(own.queue.get()), CL_SUCCESS);
  EXPECT_EQ(output, ascending(many));
  LOADED(clReleaseEvent)(gate);
}

TEST_P(opencl_wrap, the_caller_may_release_its_queue_and_context) {
  sw::queue wrapped = sw::opencl::wrap(callers_opencl{device_of(q())}.queue.get());
  std::vector host{3, 1, 2};
  sw::array<int> keys{wrapped, 3};
  sw::copy(wrapped, host, keys);
  sw::sort(wrapped, keys);
  sw::copy(wrapped, keys, host);
  EXPECT_THAT(host, ElementsAre(1, 2, 3));
}

/// A driver's threads may hold on to finished commands for a moment.
bool soon(const std::function<bool()>& holds) {
  for (int tries = 0; tries < 500 && !holds(); ++tries) std::this_thread::sleep_for(10ms);
  return holds();
}

TEST_P(opencl_wrap, every_reference_is_given_back) {
  const callers_opencl own{device_of(q())};
  const auto to_queue_and_context = [&] {
    return std::pair{
        ask<cl_uint>(cl().clGetCommandQueueInfo, own.queue.get(), CL_QUEUE_REFERENCE_COUNT),
        ask<cl_uint>(LOADED(clGetContextInfo), own.context.get(), CL_CONTEXT_REFERENCE_COUNT)};
  };
  const auto before = to_queue_and_context();
  {
    sw::queue wrapped = sw::opencl::wrap(own.queue.get());
    EXPECT_THAT(to_queue_and_context(), testing::Pair(Gt(before.first), Gt(before.second)));

    // The buffer goes too, since in PoCL it holds the last queue that used it.
    const auto buffer = own.buffer_of(descending(many));
    const auto keys = view_of<int>(buffer.get(), 0, {many});
    sw::array<int> sorted{wrapped, many};
    sw::sort_copy(wrapped, keys, sorted);
    sw::radix_sorter<int>{wrapped, many}.sort(keys);
    wrapped.wait();
    EXPECT_TRUE(soon([&] {
      return ask<cl_uint>(cl().clGetMemObjectInfo, buffer.get(), CL_MEM_REFERENCE_COUNT) == 1;
    }));
  }
  EXPECT_TRUE(soon([&] { return to_queue_and_context() == before; }))
      << testing::PrintToString(to_queue_and_context());
}

TEST_P(opencl_wrap, arrays_are_buffers_of_the_callers_context_and_outlive_the_queue) {
  const callers_opencl own{device_of(q())};
  std::optional wrapped = sw::opencl::wrap(own.queue.get());
  sw::array<int> numbers{*wrapped, 4};
  const std::vector host{5, 6, 7, 8};
  sw::copy(*wrapped, host, numbers);
  wrapped.reset();

  const auto [buffer, byte_offset] = sw::opencl::native(numbers.view().at(0, 2));
  int third = 0;
  EXPECT_EQ(cl().clEnqueueReadBuffer(own.queue.get(), buffer, CL_TRUE, byte_offset, sizeof third,
                                     &third, 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(third, 7);
}

TEST_P(opencl_wrap, a_queue_in_the_librarys_context_shares_its_arrays) {
  const auto second =
      create("making a queue", cl().clCreateCommandQueue, context_of(q()), device_of(q()), 0);
  auto keys = upload<int>({3, 1, 2});
  sw::queue wrapped = sw::opencl::wrap(second.get());
  sw::sort(wrapped, keys);
  wrapped.wait();
  EXPECT_THAT(download(keys), ElementsAre(1, 2, 3));
}

/// Hands out one buffer, whatever is asked for.
struct one_buffer : sw::scratch_allocator {
  explicit one_buffer(owned<cl_mem> given) : buffer(std::move(given)) {}

  void* allocate(std::size_t bytes) override {
    ++requests;
    last_request = bytes;
    return buffer.get();
  }
  void deallocate(void* memory, std::size_t /*bytes*/) noexcept override {
    EXPECT_EQ(memory, buffer.get());
    ++returns;
  }

  owned<cl_mem> buffer;
  int requests = 0;
  int returns = 0;
  std::size_t last_request = 0;
};

TEST_P(opencl_wrap, scratch_may_be_a_buffer_of_the_callers) {
  const callers_opencl own{device_of(q())};
  const auto allocator = std::make_shared<one_buffer>(own.buffer(CL_MEM_READ_WRITE, 40 << 20));
  sw::queue wrapped = sw::opencl::wrap(own.queue.get(), allocator);
  const auto buffer = own.buffer_of(descending(many));
  sw::sort(wrapped, view_of<int>(buffer.get(), 0, {many}));
  EXPECT_EQ(own.read<int>(buffer), ascending(many));
  EXPECT_EQ(allocator->requests, 1);
}

TEST_P(opencl_wrap, scratch_that_will_not_do_is_refused_and_given_back) {
  const callers_opencl own{device_of(q())};
  const callers_opencl other{device_of(q())};
  const auto allocator = std::make_shared<one_buffer>(own.buffer(CL_MEM_READ_WRITE, 16));
  sw::queue wrapped = sw::opencl::wrap(own.queue.get(), allocator);
  const auto buffer = own.buffer_of(descending(many));
  const auto sort = [&] { sw::sort(wrapped, view_of<int>(buffer.get(), 0, {many})); };
  EXPECT_THAT(sort, refuses("sort: the scratch allocator returned a buffer of 16 bytes when"));

  const std::size_t needed = allocator->last_request;
  allocator->buffer = own.buffer(CL_MEM_READ_WRITE, needed - 1);
  EXPECT_THAT(sort, refuses("when asked for " + std::to_string(needed)));
  allocator->buffer = other.buffer(CL_MEM_READ_WRITE, needed);
  EXPECT_THAT(sort, refuses("a buffer of another context"));
  for (const cl_mem_flags flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY}) {
    allocator->buffer = own.buffer(flags, needed);
    EXPECT_THAT(sort, refuses("not CL_MEM_READ_WRITE"));
  }
  std::vector<std::byte> host(needed + 4);
  allocator->buffer = own.buffer(CL_MEM_USE_HOST_PTR, needed, &host[4]);
  EXPECT_THAT(sort, refuses("host memory that is not aligned to 16 bytes"));
  EXPECT_EQ(own.read<int>(buffer), descending(many));

  allocator->buffer = own.buffer(CL_MEM_READ_WRITE, needed);
  sort();
  EXPECT_EQ(own.read<int>(buffer), ascending(many));
  EXPECT_EQ(allocator->returns, allocator->requests);
}

TEST_P(opencl_wrap, a_fault_that_the_device_finds_is_thrown_by_its_own_queue) {
  const callers_opencl own{device_of(q())};
  sw::queue wrapped = sw::opencl::wrap(own.queue.get());
  sw::queue other = sw::opencl::wrap(own.queue.get());
  const auto buffer = own.buffer_of<int>({5, 0});
  const auto numbers = view_of<int>(buffer.get(), 0, {2, 1});
  sw::take_along_axis(wrapped, numbers.row(0), numbers.row(0), numbers.row(1));
  EXPECT_NO_THROW(other.wait());
  EXPECT_THROW(wrapped.wait(), sw::index_error);
}

TEST_P(opencl_wrap, null_is_refused) {
  EXPECT_THAT([] { sw::opencl::wrap(nullptr); }, refuses("opencl::wrap: the queue is null"));
}

TEST_P(opencl_wrap, an_out_of_order_queue_is_refused_and_not_kept) {
  const owned<cl_command_queue> unordered{cl().clCreateCommandQueue(
      context_of(q()), device_of(q()), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr)};
  if (!unordered) GTEST_SKIP() << "the device has no such queues";
  EXPECT_THAT([&] { sw::opencl::wrap(unordered.get()); }, refuses("the queue is out of order"));
  EXPECT_EQ(ask<cl_uint>(cl().clGetCommandQueueInfo, unordered.get(), CL_QUEUE_REFERENCE_COUNT), 1);
}

TEST_P(opencl_wrap, a_queue_that_profiles_is_taken) {
  const auto profiling = create("making a queue", cl().clCreateCommandQueue, context_of(q()),
                                device_of(q()), CL_QUEUE_PROFILING_ENABLE);
  EXPECT_EQ(sw::opencl::native(sw::opencl::wrap(profiling.get())), profiling.get());
}

TEST_P(opencl_wrap, a_queue_on_a_sub_device_sorts_under_its_parents_id) {
  const cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  cl_device_id part = nullptr;
  if (LOADED(clCreateSubDevices)(device_of(q()), one_unit, 1, &part, nullptr) != CL_SUCCESS) {
    GTEST_SKIP() << "the device cannot be divided";
  }
  const callers_opencl own{part};
  sw::queue wrapped = sw::opencl::wrap(own.queue.get());
  EXPECT_EQ(wrapped.device(), q().device());
  const auto buffer = own.buffer_of(descending(many));
  sw::sort(wrapped, view_of<int>(buffer.get(), 0, {many}));
  EXPECT_EQ(own.read<int>(buffer), ascending(many));
}

}  // namespace
